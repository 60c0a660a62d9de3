"""Evaluates the assistant's answers and hearing, and compares them with a baseline."""
