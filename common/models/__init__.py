"""Which models there are, how they are fetched, and where they are kept."""
