"""What a request is about, told from its meaning."""
