"""Backs up and restores everything that a household has stored."""
