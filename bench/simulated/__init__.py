"""The hands-free trials that `bench.room` runs in a simulated room."""
