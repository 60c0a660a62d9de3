"""Measurements of a real stack.

`bench/README.md` has the methods, and `docs/figures.md` the results.
"""
