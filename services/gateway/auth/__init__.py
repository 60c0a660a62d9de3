"""Who may talk to the gateway: devices, and the owner."""
