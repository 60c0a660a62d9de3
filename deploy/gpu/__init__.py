"""The machine's cards, and which service goes on which."""
