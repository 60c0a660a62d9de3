"""Filters that the model's text must pass before it is spoken."""
