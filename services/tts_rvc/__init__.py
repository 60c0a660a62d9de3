"""The service that turns speech into a family's own voice with their RVC model."""
