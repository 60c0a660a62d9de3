"""Front doors for other programs: Wyoming, its satellites, and the OpenAI-compatible routes."""
