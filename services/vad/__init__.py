"""Speech scores for the microphone streams."""
