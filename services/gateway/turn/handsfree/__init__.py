"""Hands-free listening: deciding which sounds at an open microphone begin a turn.

A "moment" here is a position in the microphone's stream, in samples.
"""
