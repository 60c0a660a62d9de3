"""Finds which speech-to-text model hears this household best."""
