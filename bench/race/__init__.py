"""Inglenook against Pipecat, with the same models, audio, cores and client."""
