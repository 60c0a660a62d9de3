"""The basics that a process needs to run: errors, logs, hardware checks and its record."""
