"""The speech-to-text service, which runs Whisper."""
