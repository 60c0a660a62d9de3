"""The text-to-speech code that the gateway and the voice services share."""
