"""Talks to the language model: its server, its prompt, its tools and its replies."""
