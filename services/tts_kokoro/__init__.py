"""The Kokoro voice."""
