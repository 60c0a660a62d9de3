"""The gateway's listening sockets and TLS certificates."""
