"""Makes a Wyoming satellite (a microphone and speaker) act as one of the home's devices."""
