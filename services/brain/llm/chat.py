"""Streamed chat completions from an OpenAI-compatible server."""

import asyncio
import json
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import httpx
from pydantic import BaseModel, ValidationError

from common.config import LlmSection
from common.errors import UserError
from services.brain.llm.prompt import ChatMessage
from services.brain.skill import ToolCall

MAX_TOKENS = 300
_TEMPERATURE = 0.5
_BETWEEN_TOKENS_S = 15.0  # for a server elsewhere, which the watchdog cannot see
_TRAITS_HOLD_S = 600.0  # the owner may put another model behind the same address

# llama.cpp and vLLM read the first, and Ollama the second. A strict server refuses both.
_THINKING_OFF = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_ABOUT_TOOLS = re.compile(r"\btools?\b|tool[-_]c|function.call", re.IGNORECASE)


class LlmFailed(UserError):
    pass


class LlmAway(LlmFailed):
    """It is down or loading, and never had the request."""


class LlmLost(LlmFailed):
    """It died or hung while it had the request."""


class PromptTooLong(LlmFailed):
    pass


class ToolsRefused(LlmFailed):
    pass


@dataclass(frozen=True)
class Traits:
    context: int  # tokens
    calls_tools: bool
    can_prefill: bool  # it goes on with a last message that is its own; others would answer it


@dataclass(frozen=True)
class Delta:
    text: str = ""
    out_of_tokens: bool = False
    calls: Sequence[ToolCall] = ()  # they come whole, in the last delta


class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallPart(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Content(BaseModel):
    content: str | None = None  # reasoning has fields of its own, which are never read
    tool_calls: list[_CallPart] | None = None


class _Choice(BaseModel):
    delta: _Content = _Content()
    finish_reason: str | None = None


class _Event(BaseModel):
    choices: list[_Choice] = []
    error: Any = None


class _Settings(BaseModel):
    n_ctx: int = 0


class _Template(BaseModel):
    supports_tools: bool = True


class _Props(BaseModel):
    default_generation_settings: _Settings = _Settings()
    chat_template_caps: _Template = _Template()


class Chat:
    def __init__(self, http: httpx.AsyncClient, section: LlmSection) -> None:
        self.opens_in_reasoning = False  # as its last answer showed
        self._http = http
        self._section = section
        self._traits: Traits | None = None
        self._traits_at = 0.0
        self._bundled = not section.url
        self._model = section.model if section.url else "bundled"
        self._extras: dict[str, object] = dict(_THINKING_OFF)
        self._fix = "Check llm.url and llm.model." if section.url else "See `inglenook status`."

    async def stream(
        self,
        messages: Sequence[ChatMessage],
        max_tokens: int = MAX_TOKENS,
        tools: Sequence[object] = (),
    ) -> AsyncGenerator[Delta]:
        """Closing the stream stops the server's work."""
        try:
            body = {"messages": messages, "max_tokens": max_tokens}
            response = await self._open(body | ({"tools": tools} if tools else {}))
            try:
                async for delta in self._read(response):
                    yield delta
            finally:
                await response.aclose()
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            cause = str(error) or type(error).__name__
            raise LlmAway(f"The language model cannot be reached ({cause}). {self._fix}") from None
        except (httpx.HTTPError, TimeoutError) as error:
            cause = str(error) or type(error).__name__
            raise LlmLost(f"The language model's answer broke off ({cause}). {self._fix}") from None

    async def is_ready(self) -> bool:
        try:
            path = "http://localhost/health" if self._bundled else "models"
            response = await self._http.get(path)
        except httpx.HTTPError:
            return False
        # A server need not list its models.
        return response.is_success or response.status_code == httpx.codes.NOT_FOUND

    async def traits(self) -> Traits:
        """Only llama.cpp tells them. Any other server is tried with tools until it refuses them."""
        if self._traits and time.monotonic() - self._traits_at < _TRAITS_HOLD_S:
            return self._traits
        listed = await self._first_model()
        is_llama = self._bundled or listed.get("owned_by") == "llamacpp"
        props = await self._props() if is_llama else _Props()
        template = props.chat_template_caps
        traits = Traits(
            context=props.default_generation_settings.n_ctx or self._section.context,
            calls_tools=self._section.tools and template.supports_tools,
            can_prefill=is_llama,
        )
        if listed:  # else it may be still loading
            self._traits, self._traits_at = traits, time.monotonic()
        return traits

    async def _open(self, asked: dict[str, object]) -> httpx.Response:
        self._model = self._model or str((await self._first_model()).get("id", ""))
        extras = dict(self._extras)
        body = {
            "model": self._model or "default",  # one that lists none takes any name for its own
            "stream": True,
            "temperature": _TEMPERATURE,
            **asked,
            **extras,
        }
        request = self._http.build_request("POST", "chat/completions", json=body)
        response = await self._http.send(request, stream=True)
        if response.is_success:
            return response
        await response.aread()
        if response.is_client_error and (refused := [k for k in extras if k in response.text]):
            self._extras.pop(refused[0], None)
            return await self._open(asked)
        refusal = self._refusal(response)
        too_long = isinstance(refusal, PromptTooLong)
        if "tools" in asked and not too_long and _ABOUT_TOOLS.search(response.text):
            self._traits = replace(await self.traits(), calls_tools=False)
            self._traits_at = time.monotonic()
            raise ToolsRefused(str(refusal))
        raise refusal

    async def _props(self) -> _Props:
        try:
            response = await self._http.get(self._http.base_url.join("../props"))
            return _Props.model_validate_json(response.content)
        except (httpx.HTTPError, ValidationError):
            return _Props()

    def _refusal(self, response: httpx.Response) -> LlmFailed:
        kind = LlmFailed
        if response.status_code == httpx.codes.SERVICE_UNAVAILABLE:
            kind = LlmAway
        elif response.is_server_error:  # Ollama, or a proxy, whose model's process died
            kind = LlmLost
        elif response.status_code == httpx.codes.BAD_REQUEST and "context" in response.text:
            kind = PromptTooLong
        answer = f"HTTP {response.status_code}: {' '.join(response.text[:200].split())}"
        return kind(f"The language model answered {answer}. {self._fix}")

    async def _first_model(self) -> dict[str, Any]:
        try:
            return dict((await self._http.get("models")).json()["data"][0])
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            return {}

    async def _read(self, response: httpx.Response) -> AsyncGenerator[Delta]:
        finished, patience_s, lines = False, None, response.aiter_lines()
        parts: list[_CallPart] = []
        while (line := await _next_within(lines, patience_s)) is not None:
            field, _, data = line.partition(":")
            if field != "data":
                continue
            if data.strip() == "[DONE]":
                finished = True
                break
            for choice in self._parse(data).choices[:1]:
                finished = finished or choice.finish_reason is not None
                parts += choice.delta.tool_calls or []
                if choice.delta.content:
                    patience_s = _BETWEEN_TOKENS_S
                yield Delta(choice.delta.content or "", choice.finish_reason == "length")
        if not finished:
            raise LlmLost(f"The language model's answer broke off. {self._fix}")
        yield Delta(calls=_joined(parts))

    def _parse(self, data: str) -> _Event:
        try:
            event = _Event.model_validate_json(data)
        except ValidationError:
            raise LlmFailed(f"The language model sent no chat completion. {self._fix}") from None
        if event.error:
            raise LlmLost(f"The language model failed: {str(event.error)[:200]}. {self._fix}")
        return event


async def _next_within(lines: AsyncIterator[str], patience_s: float | None) -> str | None:
    # On Python 3.11, `wait_for` loses a cancellation that comes together with a line.
    async with asyncio.timeout(patience_s):
        return await anext(lines, None)


def _joined(parts: list[_CallPart]) -> list[ToolCall]:
    """Parts are joined by index. A server that sends whole calls may give them all the same one."""
    calls: list[ToolCall] = []
    latest: dict[int | None, ToolCall] = {}
    for part in parts:
        function, call = part.function or _Function(), latest.get(part.index)
        if call is None or (function.name and call.name and (not part.id or part.id != call.id)):
            call = latest[part.index] = ToolCall(id=part.id or "")
            calls.append(call)
        call.name = call.name or function.name or ""
        arguments = function.arguments or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
    return calls
