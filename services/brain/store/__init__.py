"""`brain.db`: what the household has asked to be kept. Nothing here commits."""
