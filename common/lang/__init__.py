"""Wording that several services need, a folder for each language."""
