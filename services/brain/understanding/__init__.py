"""Interprets requests: classifies them by meaning, and tracks the dialogue."""
