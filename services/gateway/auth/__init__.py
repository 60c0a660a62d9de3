"""Authentication of devices and of the owner."""
