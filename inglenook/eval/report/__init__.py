"""Builds a report as one HTML file, with its plots and audio embedded."""
