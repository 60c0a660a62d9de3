"""Which devices may talk to the gateway."""
