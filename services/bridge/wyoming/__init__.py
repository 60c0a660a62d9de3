"""Offers speech-to-text, the voices and the brain to Home Assistant, over Wyoming."""
