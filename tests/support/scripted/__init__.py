"""Programs that run in place of the services which load a model."""
