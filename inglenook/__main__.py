"""Runs the command line, as `python -m inglenook`."""

from inglenook.cli import main

main()
