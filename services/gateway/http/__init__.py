"""The routes: the pages, what is behind them, and the WebSocket."""
