"""The errors that a language model server can cause.

No message holds the server's own words, since those may quote the key or the question.
"""

from common.runtime.errors import UserError


class LlmFailed(UserError):
    """The language model gave no usable answer."""


class LlmUnavailable(LlmFailed):
    """The server is down or loading, and never received the request."""


class LlmInterrupted(LlmFailed):
    """The server died or hung during the request."""


class PromptTooLong(LlmFailed):
    """The prompt does not fit the model's context."""


class ToolsRefused(LlmFailed):
    """The server does not accept tools."""
