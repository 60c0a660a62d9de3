"""The error that is shown to a person."""


class UserError(Exception):
    """A fault that the owner can put right. Its message names the cause and the fix."""
