"""The trials of hands free in a simulated room."""
