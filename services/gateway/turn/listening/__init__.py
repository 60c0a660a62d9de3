"""The first half of a turn: from microphone audio to a transcript."""
