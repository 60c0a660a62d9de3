"""The watchdog service, which restarts services that hang or leak memory."""
