"""The Piper voice: light, and last in the chain."""
