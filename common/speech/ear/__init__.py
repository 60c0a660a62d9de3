"""Rules that turn written forms into words. `common.speech.rewrite` applies them in order."""
