"""What the brain keeps for the household, on its way to the screens and the speakers."""
