"""Filters between the model's stream and the child's ears."""
