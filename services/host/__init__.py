"""The service on a second machine through which the main machine reaches its models."""
