"""Running the services under supervisord."""
