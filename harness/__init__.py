"""What the tests and the benchmarks both use to start, drive and break a real home."""
