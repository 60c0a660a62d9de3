"""Serves the page and its socket, and conducts each turn. It loads no model."""
