"""Connects other programs to Inglenook: Wyoming clients and satellites, and OpenAI clients."""
