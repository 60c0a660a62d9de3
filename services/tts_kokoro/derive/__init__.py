"""Makes the files that streaming needs, once, from the original model."""
