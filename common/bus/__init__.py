"""The message bus between the processes: ZeroMQ and msgpack, with requests and events."""
