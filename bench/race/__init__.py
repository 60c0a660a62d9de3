"""Compares Inglenook with Pipecat, using the same models, audio, cores and client."""
