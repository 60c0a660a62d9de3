"""The text-to-speech service that runs Piper, the light backend of last resort."""
