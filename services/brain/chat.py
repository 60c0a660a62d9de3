"""Streamed chat completions from an OpenAI-compatible server."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any

import httpx
from pydantic import BaseModel, ValidationError

from common.config import LlmSection
from common.errors import UserError
from services.brain.prompt import ChatMessage

MAX_TOKENS = 300
_TEMPERATURE = 0.5
_BETWEEN_TOKENS_S = 15.0  # for a server elsewhere, which the watchdog cannot see

# llama.cpp and vLLM read the first, and Ollama the second. A strict server refuses both.
_THINKING_OFF = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}


class LlmFailed(UserError):
    pass


class LlmAway(LlmFailed):
    """It is down or loading, and never had the request."""


class LlmLost(LlmFailed):
    """It died or hung while it had the request."""


class PromptTooLong(LlmFailed):
    pass


@dataclass(frozen=True)
class Delta:
    text: str
    out_of_tokens: bool


class _Content(BaseModel):
    content: str | None = None  # reasoning has fields of its own, which are never read


class _Choice(BaseModel):
    delta: _Content = _Content()
    finish_reason: str | None = None


class _Event(BaseModel):
    choices: list[_Choice] = []
    error: Any = None


class Chat:
    def __init__(self, http: httpx.AsyncClient, section: LlmSection) -> None:
        self._http = http
        self._bundled = not section.url
        self._model = section.model if section.url else "bundled"
        self._extras: dict[str, object] = dict(_THINKING_OFF)
        self._fix = "Check llm.url and llm.model." if section.url else "See `inglenook status`."

    async def stream(
        self, messages: Sequence[ChatMessage], max_tokens: int = MAX_TOKENS
    ) -> AsyncGenerator[Delta]:
        """Closing the stream stops the server's work."""
        try:
            response = await self._open(messages, max_tokens)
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

    async def can_prefill(self) -> bool:
        """Whether it goes on with a last message that is its own. Others would answer it."""
        return self._bundled or (await self._first_model()).get("owned_by") == "llamacpp"

    async def _open(self, messages: Sequence[ChatMessage], max_tokens: int) -> httpx.Response:
        self._model = self._model or str((await self._first_model()).get("id", ""))
        extras = dict(self._extras)
        body = {
            "model": self._model or "default",  # one that lists none takes any name for its own
            "messages": messages,
            "stream": True,
            "max_tokens": max_tokens,
            "temperature": _TEMPERATURE,
            **extras,
        }
        request = self._http.build_request("POST", "chat/completions", json=body)
        response = await self._http.send(request, stream=True)
        if response.is_success:
            return response
        await response.aread()
        if response.is_client_error and (refused := [k for k in extras if k in response.text]):
            self._extras.pop(refused[0], None)
            return await self._open(messages, max_tokens)
        raise self._refusal(response)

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
        while (line := await asyncio.wait_for(anext(lines, None), patience_s)) is not None:
            field, _, data = line.partition(":")
            if field != "data":
                continue
            if data.strip() == "[DONE]":
                return
            event = self._parse(data)
            for choice in event.choices[:1]:
                finished = finished or choice.finish_reason is not None
                if choice.delta.content:
                    patience_s = _BETWEEN_TOKENS_S
                yield Delta(choice.delta.content or "", choice.finish_reason == "length")
        if not finished:
            raise LlmLost(f"The language model's answer broke off. {self._fix}")

    def _parse(self, data: str) -> _Event:
        try:
            event = _Event.model_validate_json(data)
        except ValidationError:
            raise LlmFailed(f"The language model sent no chat completion. {self._fix}") from None
        if event.error:
            raise LlmLost(f"The language model failed: {str(event.error)[:200]}. {self._fix}")
        return event
