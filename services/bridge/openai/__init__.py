"""The OpenAI-compatible `/v1` routes. The gateway checks tokens and sizes, and relays here."""
