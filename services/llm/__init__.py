"""The bundled llama.cpp server, on a Unix socket."""
