"""What a process needs in order to run: errors, logs, hardware checks and its record."""
