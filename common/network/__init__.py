"""What the services that listen on a port share."""
