"""Parses English requests, and words the answers."""
