"""The gateway serves the pages and their WebSocket, and runs each turn. It loads no model."""
