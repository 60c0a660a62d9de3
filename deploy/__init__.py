"""Runs the services on a machine: start-up, supervision, GPU placement and starting at boot."""
