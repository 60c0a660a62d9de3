"""Turns with a fault in them, judged from the client's side."""
