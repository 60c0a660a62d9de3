"""The family's own voice, cloned by OmniVoice."""
