"""Answers `/v1/chat/completions` with the brain, including its skills and safety checks."""

import hashlib
import itertools
import json
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from common.household.history_limits import MAX_TURNS
from common.messages import Priority
from common.messages.brain import Exchange
from common.messages.bridge import DEVICE_HEADER
from common.network.openai_errors import ApiError
from common.protocol import MAX_QUESTION
from services.bridge.context import BridgeContext
from services.bridge.conversation import TextConversation
from services.bridge.openai.responses import event_stream

_RETRY_WITHIN_S = 120
_ZERO_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}


class _Part(BaseModel):
    type: Literal["text", "refusal"]
    text: str = ""


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        parts = self.content or ""
        return (parts if isinstance(parts, str) else " ".join(one.text for one in parts)).strip()


class _Format(BaseModel):
    type: Literal["text"]


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _RequestBody(BaseModel):
    messages: list[_Message]
    model: Annotated[str, Field(max_length=256)] = "inglenook"
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    n: Literal[1] | None = None
    response_format: _Format | None = None
    tool_choice: Literal["auto", "none"] | None = None


class _Attempt(BaseModel):
    key: str


async def answer(bridge: BridgeContext, request: Request) -> Response:
    body = _RequestBody.model_validate_json(await request.body())
    pieces = _converse(bridge, request, *_history_and_question(body.messages))
    name = f"chatcmpl-{secrets.token_hex(12)}"
    head = {"id": name, "created": int(time.time()), "model": body.model}
    if body.stream:
        wants_usage = bool(body.stream_options and body.stream_options.include_usage)
        return await event_stream(_chunks(head, pieces, wants_usage))
    message = {"role": "assistant", "content": "".join([piece async for piece in pieces])}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    whole = {"object": "chat.completion", "choices": [choice], "usage": _ZERO_USAGE}
    return JSONResponse(head | whole)


async def _chunks(
    head: dict[str, object], pieces: AsyncGenerator[str], wants_usage: bool
) -> AsyncGenerator[dict[str, object]]:
    head, role = head | {"object": "chat.completion.chunk"}, {"role": "assistant"}
    async with aclosing(pieces):
        async for piece in pieces:
            delta, role = role | {"content": piece}, {}
            yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield head | {"choices": [{"index": 0, "delta": role, "finish_reason": "stop"}]}
    if wants_usage:
        yield head | {"choices": [], "usage": _ZERO_USAGE}


async def _converse(
    bridge: BridgeContext, request: Request, history: list[Exchange], question: str
) -> AsyncGenerator[str]:
    """Yields the answer. Dialogue state is looked up by the history that the client sends."""
    device, store = request.headers[DEVICE_HEADER], bridge.store
    name = _conversation_name(device, history)
    conversation = store.read(name, TextConversation) or TextConversation(history=history)
    attempt_name = f"try {name} {question}"
    key = _idempotency_key(bridge, request, attempt_name)
    text, pieces = "", conversation.ask(bridge, question, device, key, Priority.BACKGROUND)
    async with aclosing(pieces):
        async for piece in pieces:
            text += piece
            yield piece
    store.write(_conversation_name(device, [*history, _exchange(question, text)]), conversation)
    store.delete(attempt_name)


def _idempotency_key(bridge: BridgeContext, request: Request, attempt_name: str) -> str:
    """Gives an SDK retry the first attempt's key, so that it does not set a second timer."""
    if own := request.headers.get("idempotency-key"):
        return hashlib.sha256(f"{own} {attempt_name}".encode()).hexdigest()
    is_retry = request.headers.get("x-stainless-retry-count", "0") != "0"
    earlier = bridge.store.read(attempt_name, _Attempt, _RETRY_WITHIN_S) if is_retry else None
    bridge.store.write(attempt_name, this := earlier or _Attempt(key=secrets.token_hex(16)))
    return this.key


def _history_and_question(messages: list[_Message]) -> tuple[list[Exchange], str]:
    """Drops system messages, so that no client can replace the rules for children."""
    spoken = [one for one in messages if one.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user" or not spoken[-1].text:
        message = "The last message must be the user's, with some text."
        raise ApiError(400, message, param="messages")
    if len(question := spoken[-1].text) > MAX_QUESTION:
        limit = f"The last message holds at most {MAX_QUESTION:,} characters."
        raise ApiError(400, limit, "context_length_exceeded", "messages")
    history = [
        _exchange(asked.text, answered.text)
        for asked, answered in itertools.pairwise(spoken)
        if (asked.role, answered.role) == ("user", "assistant") and asked.text and answered.text
    ]
    return history[-MAX_TURNS:], question


def _exchange(question: str, answer: str) -> Exchange:
    return Exchange(question=question[:MAX_QUESTION], answer=answer[: 2 * MAX_QUESTION])


def _conversation_name(device: str, history: list[Exchange]) -> str:
    return json.dumps([device, [[one.question, one.answer] for one in history[-MAX_TURNS:]]])
