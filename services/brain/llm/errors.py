"""The ways in which a language model's server fails.

No message holds the server's own words, since those may quote the key or the question.
"""

from common.runtime.errors import UserError


class LlmFailed(UserError):
    pass


class LlmUnavailable(LlmFailed):
    """It is down or loading, and never had the request."""


class LlmInterrupted(LlmFailed):
    """It died or hung while it had the request."""


class PromptTooLong(LlmFailed):
    pass


class ToolsRefused(LlmFailed):
    pass
