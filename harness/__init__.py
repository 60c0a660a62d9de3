"""Helpers that the tests and the benchmarks share, to start, drive and break a real home."""
