"""Other machines that run model services for this one."""
