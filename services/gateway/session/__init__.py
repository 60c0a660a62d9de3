"""Sessions: the sockets, tasks and clock around each pure conversation."""
