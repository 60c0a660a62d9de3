"""Speech scores, the wake word and echo cancellation, for the microphone streams."""
