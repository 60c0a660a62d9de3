"""What the language model is told."""

from collections.abc import Sequence

from common.messages import Exchange

ChatMessage = dict[str, str]

# It never changes, so the server's prompt cache always holds it.
PERSONA = (
    "You are Inglenook, a warm and friendly voice assistant in a family's home. "
    "You are often talking with young children. "
    "Answer in two to four short, plain sentences, with simple words. "
    "Your words are spoken aloud, so use no lists, headings, emoji or other markup. "
    "Keep everything kind and suitable for a child. "
    "If something could be dangerous, tell them to ask a grown-up. "
    "If you do not know, say so. "
    "You can only talk: you cannot set timers, control things or look anything up."
)
_GO_ON = (
    "You were cut off. Go on from exactly where you stopped. "
    "Repeat nothing, and do not mention the break."
)


def build_prompt(history: Sequence[Exchange], question: str) -> list[ChatMessage]:
    messages = [{"role": "system", "content": PERSONA}]
    for exchange in history:
        messages += [_said("user", exchange.question), _said("assistant", exchange.answer)]
    return [*messages, _said("user", question)]


def resumption(said: str, *, prefill: bool) -> list[ChatMessage]:
    """What follows the question, if its answer was cut off after `said`."""
    own = _said("assistant", said)
    return [own] if prefill else [own, _said("user", _GO_ON)]


def _said(role: str, text: str) -> ChatMessage:
    # Servers read <|im_start|> and its kind as structure, even inside a message.
    return {"role": role, "content": text.replace("<|", "< |")}
