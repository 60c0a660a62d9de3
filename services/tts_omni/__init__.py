"""The text-to-speech service that clones a family's voice with OmniVoice."""
