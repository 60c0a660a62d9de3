"""On a second machine: the one door through which the box reaches its services."""
