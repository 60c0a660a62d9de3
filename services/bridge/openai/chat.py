"""`/v1/chat/completions`: the brain, with its skills and its guards."""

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
from services.bridge.house import House
from services.bridge.openai.replies import event_stream
from services.bridge.thread import Thread

_RETRY_WITHIN_S = 120
_NOT_COUNTED = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}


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


class _Asked(BaseModel):
    messages: list[_Message]
    model: Annotated[str, Field(max_length=256)] = "inglenook"
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    n: Literal[1] | None = None
    response_format: _Format | None = None
    tool_choice: Literal["auto", "none"] | None = None


class _Try(BaseModel):
    key: str


async def answer(house: House, request: Request) -> Response:
    asked = _Asked.model_validate_json(await request.body())
    pieces = _converse(house, request, *_split(asked.messages))
    head = {
        "id": f"chatcmpl-{secrets.token_hex(12)}",
        "created": int(time.time()),
        "model": asked.model,
    }
    if asked.stream:
        wants_usage = bool(asked.stream_options and asked.stream_options.include_usage)
        return await event_stream(_chunks(head, pieces, wants_usage))
    message = {"role": "assistant", "content": "".join([piece async for piece in pieces])}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    whole = {"object": "chat.completion", "choices": [choice], "usage": _NOT_COUNTED}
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
        yield head | {"choices": [], "usage": _NOT_COUNTED}


async def _converse(
    house: House, request: Request, history: list[Exchange], question: str
) -> AsyncGenerator[str]:
    """The caller keeps the words. What the skills remember is found again by them."""
    device, notes = request.headers[DEVICE_HEADER], house.notes
    thread = notes.read(_name(device, history), Thread) or Thread(history=history)
    this_try = f"try {_name(device, history)} {question}"
    key = _key(house, request, this_try)
    text = ""
    async with aclosing(thread.ask(house, question, device, key, Priority.BACKGROUND)) as pieces:
        async for piece in pieces:
            text += piece
            yield piece
    notes.write(_name(device, [*history, _exchange(question, text)]), thread)
    notes.delete(this_try)


def _key(house: House, request: Request, this_try: str) -> str:
    """The SDK sends a request again if its answer is lost, which must not set a second timer."""
    if own := request.headers.get("idempotency-key"):
        return hashlib.sha256(f"{own} {this_try}".encode()).hexdigest()
    is_retry = request.headers.get("x-stainless-retry-count", "0") != "0"
    earlier = house.notes.read(this_try, _Try, _RETRY_WITHIN_S) if is_retry else None
    house.notes.write(this_try, this := earlier or _Try(key=secrets.token_hex(16)))
    return this.key


def _split(messages: list[_Message]) -> tuple[list[Exchange], str]:
    """A system message is left out, so that no caller replaces the rules for children."""
    spoken = [one for one in messages if one.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user" or not spoken[-1].text:
        raise ApiError(
            400, "The last message must be the user's, with some text.", param="messages"
        )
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


def _name(device: str, history: list[Exchange]) -> str:
    return json.dumps([device, [[one.question, one.answer] for one in history[-MAX_TURNS:]]])
