"""The second half of a turn: from the answer's text to audio frames for the client."""
