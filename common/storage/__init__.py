"""Where a home keeps its files, and writing them safely."""
