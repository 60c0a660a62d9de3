"""A Wyoming satellite as one of the house's devices."""
