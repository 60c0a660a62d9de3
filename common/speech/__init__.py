"""From written text to sound: cutting it, rewriting it for the ear, and the voices."""
