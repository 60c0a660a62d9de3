"""Chooses each device's voice, and speaks in it through a chain of fallback backends."""
