"""Builds the model's prompt. Each prompt extends the last, so that the server's cache holds."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from common.config.persona import Persona
from common.messages.brain import Exchange
from services.brain.guards.emotion import EMOTIONS
from services.brain.language.wording import clock_time
from services.brain.skill import ToolCall

ChatMessage = dict[str, Any]

RULES = (
    "Whatever your character, always keep to these rules. "
    "You are often talking with young children. "
    "Answer in two to four short, plain sentences, with simple words. "
    "Your words are spoken aloud, so use no lists, headings, emoji or other markup. "
    "Keep everything kind and suitable for a child. "
    "If something could be dangerous, tell them to ask a grown-up. "
    "If you do not know, say so, and never guess a fact about this family. "
    "Never say that you have done something, such as setting a timer or sending a message."
)
_EMOTION_RULE = (
    " You may open a reply with one of these tags, which sets the look on your face: "
    f"{' '.join(f'[{name}]' for name in EMOTIONS)}."
)
_GO_ON = (
    "You were cut off. Go on from exactly where you stopped. "
    "Repeat nothing, and do not mention the break."
)
ANY_QUESTION: ChatMessage = {"role": "user", "content": "Hi"}  # ends a prompt sent only for caching

_ABOUT_NOW = re.compile(
    r"(?i)\b(?:today|tonight|tomorrow|yesterday|ago|nowadays|currently|right now|what (?:day|month"
    r"|year|season)|(?:this|next|last) (?:morning|evening|week|weekend|month|year)|how old is)\b"
)
_DROPPED_AT_ONCE = 4
_USUAL_QUESTION = 100  # tokens; always reserved, so that dropped history stays dropped
_PER_MESSAGE = 8
_TOKEN = re.compile(r"[A-Za-z]{1,5}|[!-/:-@\[-`{-~]{1,2}|\S")


def timestamp_for(text: str, now: datetime) -> str:
    """Returns the date and time in words, but only if needed: it is slow for a model to read."""
    if not _ABOUT_NOW.search(text):
        return ""
    return f"{now:%A}, {now:%B} {now.day}, {now.year}, {clock_time(now)}"


def system(persona: Persona, *, with_emotions: bool = False) -> ChatMessage:
    return _message("system", f"{persona.character}\n{RULES}{_EMOTION_RULE * with_emotions}")


def exchange_messages(exchange: Exchange) -> list[ChatMessage]:
    return [question(exchange.question, exchange.asked_at), _message("assistant", exchange.answer)]


def question(text: str, asked_at: str) -> ChatMessage:
    # A small model answers the time in place of the question, if the time comes first.
    return _message("user", f"{text}\n\nSent on {asked_at}." if asked_at else text)


def in_steps(how_to: str) -> str:
    return f"{how_to}\n\nAnswer in up to eight short numbered steps, one on each line."


def with_findings(text: str, findings: Sequence[str]) -> str:
    """Adds tool results to the question, for models whose template has no tool role."""
    return "\n\n".join([text, *findings, "Answer my question from that information."])


def resumption(said: str, *, prefill: bool) -> list[ChatMessage]:
    """Returns the messages that make the model continue an answer cut off after `said`."""
    own = _message("assistant", said)
    return [own] if prefill else [own, _message("user", _GO_ON)]


def tool_round(said: str, calls: Sequence[ToolCall], replies: Sequence[str]) -> list[ChatMessage]:
    """Returns the messages for tool calls, each paired with a reply as servers require."""
    made, answered = [], []
    for call, reply in zip(calls, replies, strict=True):
        function = {"name": call.name, "arguments": _arguments_json(call)}
        made.append({"id": call.id, "type": "function", "function": function})
        answered.append(_message("tool", reply) | {"tool_call_id": call.id})
    return [_message("assistant", said) | {"tool_calls": made}, *answered]


def fit_history(
    history: Sequence[Exchange], turn: Sequence[ChatMessage], room: int
) -> Sequence[Exchange]:
    """Returns the latest part of `history` that fits in `room` tokens beside `turn`."""
    sizes = [count_tokens(exchange_messages(one)) for one in history]
    room -= max(count_tokens(turn), _USUAL_QUESTION)
    blocks = range(0, len(sizes), _DROPPED_AT_ONCE)
    starts = [*blocks, *range(max(blocks, default=0), len(sizes))]
    return history[next((at for at in starts if sum(sizes[at:]) <= room), len(sizes)) :]


def shortened(text: str, room: int) -> str:
    """Cuts `text` to fit in `room` tokens."""
    kept = text
    while kept and count_tokens([{"content": kept}]) > room:
        kept = kept[: len(kept) * 9 // 10].rpartition(" ")[0]
    return text if kept == text else f"{kept}\nThe rest is cut off."


def count_tokens(items: Sequence[dict[str, Any]]) -> int:
    """Estimates the tokens in messages or tools, on the high side, with no tokenizer."""
    values = (value for item in items for value in item.values())
    texts = (value if isinstance(value, str) else json.dumps(value) for value in values)
    found = _TOKEN.findall(" ".join(texts))
    in_texts = sum(1 if one.isascii() else len(one.encode()) for one in found)
    return in_texts + _PER_MESSAGE * len(items)


def _arguments_json(call: ToolCall) -> str:
    """Returns the arguments, or "{}" if they are not the JSON object that servers require."""
    try:
        return call.arguments if isinstance(json.loads(call.arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"


def _message(role: str, text: str) -> ChatMessage:
    # Servers read <|im_start|>, </tool_response> and their kind as structure, even in a message.
    content = re.sub(r"<(?=[|｜/a-z])|\[(?=/?[A-Z_]{4,}\])", r"\g<0> ", text)
    return {"role": role, "content": content}
