"""Configures, starts and queries supervisord, which runs one process for each service."""
