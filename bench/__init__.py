"""Measurements of a real stack. `docs/figures.md` has the results."""
