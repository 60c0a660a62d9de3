"""Builds the family's voices from their recordings and models."""
