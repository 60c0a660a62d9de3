"""The text-to-speech service that runs Kokoro."""
