"""A simulated room, and a tablet in it."""
