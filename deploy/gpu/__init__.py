"""Finds the machine's GPUs, and decides which service runs on which."""
