"""The HTTP server: the page, sign-in and the WebSocket."""
