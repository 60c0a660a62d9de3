"""Streamed chat completions from an OpenAI-compatible server."""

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

# llama.cpp and vLLM read the first, and Ollama the second. A strict server refuses both.
_THINKING_OFF = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}


class LlmFailed(UserError):
    pass


class LlmAway(LlmFailed):
    pass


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
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise LlmAway(f"The language model cannot be reached ({cause}). {self._fix}") from None

    async def _open(self, messages: Sequence[ChatMessage], max_tokens: int) -> httpx.Response:
        self._model = self._model or await self._first_model()
        body = {
            "model": self._model,
            "messages": messages,
            "stream": True,
            "max_tokens": max_tokens,
            "temperature": _TEMPERATURE,
            **self._extras,
        }
        request = self._http.build_request("POST", "chat/completions", json=body)
        response = await self._http.send(request, stream=True)
        if response.is_success:
            return response
        await response.aread()
        if response.is_client_error and (
            refused := [k for k in self._extras if k in response.text]
        ):
            del self._extras[refused[0]]
            return await self._open(messages, max_tokens)
        raise self._refusal(response)

    def _refusal(self, response: httpx.Response) -> LlmFailed:
        kind = LlmFailed
        if response.status_code == httpx.codes.SERVICE_UNAVAILABLE:
            kind = LlmAway
        elif response.status_code == httpx.codes.BAD_REQUEST and "context" in response.text:
            kind = PromptTooLong
        answer = f"HTTP {response.status_code}: {' '.join(response.text[:200].split())}"
        return kind(f"The language model answered {answer}. {self._fix}")

    async def _first_model(self) -> str:
        response = await self._http.get("models")
        try:
            return str(response.json()["data"][0]["id"])
        except (ValueError, LookupError, TypeError):
            return "default"  # a server that lists none has one, and takes any name for it

    async def _read(self, response: httpx.Response) -> AsyncGenerator[Delta]:
        finished = False
        async for line in response.aiter_lines():
            field, _, data = line.partition(":")
            if field != "data":
                continue
            if data.strip() == "[DONE]":
                return
            event = self._parse(data)
            for choice in event.choices[:1]:
                finished = finished or choice.finish_reason is not None
                yield Delta(choice.delta.content or "", choice.finish_reason == "length")
        if not finished:
            raise LlmFailed(f"The language model's answer broke off. {self._fix}")

    def _parse(self, data: str) -> _Event:
        try:
            event = _Event.model_validate_json(data)
        except ValidationError:
            raise LlmFailed(f"The language model sent no chat completion. {self._fix}") from None
        if event.error:
            raise LlmFailed(f"The language model failed: {str(event.error)[:200]}. {self._fix}")
        return event
