"""Networking that several services share: addresses, HTTP servers and HTTP clients."""
