"""ZeroMQ and msgpack between the processes: requests over ROUTER, events over PUB."""
