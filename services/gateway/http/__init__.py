"""The gateway's web app: its pages, JSON routes and WebSocket."""
