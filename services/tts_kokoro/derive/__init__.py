"""What streaming needs, made once from the published model."""
