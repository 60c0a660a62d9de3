"""The paths of a home's files, and helpers for writing them safely."""
