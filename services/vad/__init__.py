"""The voice activity detection service: speech scores, the wake word and echo cancellation."""
