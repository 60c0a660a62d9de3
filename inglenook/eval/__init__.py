"""Whether the house is good, and whether it has got better or worse."""
