"""Simulates a room, and a hands-free tablet in it."""
