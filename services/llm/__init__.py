"""The language model service: the bundled llama.cpp server, on a Unix socket."""
