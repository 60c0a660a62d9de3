"""Keeping a copy of everything that a household has stored, and putting it back."""
