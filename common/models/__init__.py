"""The catalogue of models, and the code that fetches, stores and runs them."""
