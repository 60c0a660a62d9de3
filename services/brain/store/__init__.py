"""Reads and writes the tables of `brain.db`. Callers commit; nothing here does."""
