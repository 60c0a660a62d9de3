"""Where the gateway listens, and its certificates."""
