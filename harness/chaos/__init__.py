"""Injects faults into turns, and checks the result from the client's side."""
