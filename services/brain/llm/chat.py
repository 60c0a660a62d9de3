"""Streams chat completions from an OpenAI-compatible server."""

import asyncio
import re
import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import httpx
from pydantic import AliasPath, BaseModel, Field, ValidationError

from common.config.settings import LlmSection
from services.brain.llm import errors, events
from services.brain.llm.ollama import Ollama
from services.brain.llm.prompt import ChatMessage
from services.brain.skill import ToolCall

MAX_TOKENS = 300
_BETWEEN_TOKENS_S = 15.0  # for a server elsewhere, which the watchdog cannot see
_INFO_CACHE_S = 600.0  # the owner may put another model behind the same address

# llama.cpp and vLLM read the first, and Ollama the second. A strict server refuses both.
_THINKING_OFF = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_ABOUT_TOOLS = re.compile(r"\btools?\b|tool[-_]c|function.call", re.IGNORECASE)
_ABOUT_THE_REQUEST = (httpx.codes.BAD_REQUEST, httpx.codes.UNPROCESSABLE_ENTITY)
_NOT_FOR_CHAT = re.compile(r"(?i)embed|rerank|minilm|whisper|\btts\b|\bbge\b|\be5\b|dall-e")

Sampling = dict[str, float]

_SAMPLING_BY_FAMILY: dict[str, Sampling] = {
    # Its model card asks for the penalty when the weights are quantised.
    "qwen3": {"temperature": 0.7, "top_p": 0.8, "top_k": 20, "min_p": 0, "presence_penalty": 1.5},
    "smollm2": {"temperature": 0.2, "top_p": 0.9},
}
_DEFAULT_SAMPLING: Sampling = {"temperature": 0.5, "top_p": 0.9}  # Ollama would take 1 for both

# For tool arguments, which should be copied from the request.
GREEDY_SAMPLING: Sampling = {"temperature": 0, "presence_penalty": 0}


def sampling_for(model: str) -> Sampling:
    """Returns the settings that the model's card recommends, given its name or path."""
    known = (one for name, one in _SAMPLING_BY_FAMILY.items() if name in model.lower())
    return next(known, _DEFAULT_SAMPLING)


@dataclass(frozen=True)
class ServerInfo:
    """The detected kind, model and limits of a server."""

    server: Literal["llama.cpp", "ollama", "other"]
    model: str
    context: int  # tokens
    calls_tools: bool
    slots: int = 1
    has_tool_template: bool = True

    @property
    def is_llama(self) -> bool:
        """Whether it is llama.cpp, which can continue a final assistant message."""
        return self.server == "llama.cpp"

    @property
    def supports_json_schema(self) -> bool:
        return self.server != "other"


@dataclass(frozen=True)
class Delta:
    """One part of a streamed completion."""

    text: str = ""
    out_of_tokens: bool = False
    calls: Sequence[ToolCall] = ()  # complete calls, in the last delta only
    timings: events.Timings | None = None  # in the last delta only


class _Props(BaseModel):
    context: int = Field(0, validation_alias=AliasPath("default_generation_settings", "n_ctx"))
    tools: bool = Field(True, validation_alias=AliasPath("chat_template_caps", "supports_tools"))
    total_slots: int = 1


class ChatClient:
    """An HTTP client for one language model server."""

    def __init__(self, http: httpx.AsyncClient, section: LlmSection) -> None:
        self.is_bundled = not section.url
        self._http = http
        self._section = section
        self._ollama = Ollama(http)
        self._info: ServerInfo | None = None
        self._info_at = self._heard_at = 0.0
        self._silent_starts = 0
        self._refused_fields: set[str] = set()
        self._fix = "Check llm.url and llm.model." if section.url else "See `inglenook status`."

    def has_worked_since(self, moment: float) -> bool:
        """Whether any request has progressed. Ollama is silent as it loads, which counts too."""
        return self._heard_at > moment or self._silent_starts > 0

    async def stream(
        self,
        messages: Sequence[ChatMessage],
        max_tokens: int = MAX_TOKENS,
        fields: Mapping[str, object] | None = None,
    ) -> AsyncGenerator[Delta]:
        """`fields` are added to the request. Closing the stream stops the server's work."""
        try:
            body = {"messages": messages, "max_tokens": max_tokens, **(fields or {})}
            response = await self._start(body, await self.server_info())
            try:
                async for delta in self._read(response):
                    yield delta
            finally:
                await response.aclose()
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            self._info = None  # it may come back with another model
            fault = f"The language model cannot be reached ({type(error).__name__})."
            raise errors.LlmUnavailable(f"{fault} {self._fix}") from None
        except (httpx.HTTPError, TimeoutError) as error:
            fault = f"The language model's answer broke off ({type(error).__name__})."
            raise errors.LlmInterrupted(f"{fault} {self._fix}") from None

    async def is_ready(self) -> bool:
        url = "http://localhost/health" if self.is_bundled else "models"
        try:
            response = await self._http.get(url)
        except httpx.HTTPError:
            return False
        # A server need not list its models.
        return response.is_success or response.status_code == httpx.codes.NOT_FOUND

    async def keep_loaded(self) -> None:
        info = await self.server_info()
        if info.server == "ollama":
            await self._ollama.load(info.model)

    async def copy_slot(self, slot: int, action: Literal["save", "restore"], file: str) -> bool:
        """Has llama.cpp save or restore a slot's cache, and tells whether it did."""
        url = self._http.base_url.join(f"../slots/{slot}?action={action}")
        try:
            return (await self._http.post(url, json={"filename": file})).is_success
        except httpx.HTTPError:
            return False

    async def server_info(self) -> ServerInfo:
        """Detects the server, and caches that. Tools are assumed to work until refused."""
        if self._info and time.monotonic() - self._info_at < _INFO_CACHE_S:
            return self._info
        section, listed = self._section, await self._models()
        info = ServerInfo("other", section.model, section.context, section.tools)
        if self.is_bundled or any(one.get("owned_by") == "llamacpp" for one in listed):
            props = await self._props()
            info = replace(
                info,
                server="llama.cpp",
                context=props.context or section.context,
                slots=props.total_slots,
                has_tool_template=props.tools,
            )
        elif listed and await self._ollama.is_ollama():
            info = replace(info, server="ollama")
        if self.is_bundled or not section.model:
            info = replace(info, model=await self._first_for_chat(listed, info))
        if listed:  # else it may be still loading
            self._info, self._info_at = info, time.monotonic()
        return info

    async def _start(self, asked: dict[str, object], info: ServerInfo) -> httpx.Response:
        if info.server != "ollama":
            return await self._open(asked, info)
        self._silent_starts += 1
        try:
            await self._ollama.load(info.model)
            return await self._open(asked, info)
        finally:
            self._silent_starts -= 1

    async def _open(self, asked: dict[str, object], info: ServerInfo) -> httpx.Response:
        wanted = {**sampling_for(info.model), **_THINKING_OFF}
        extras = {name: one for name, one in wanted.items() if name not in self._refused_fields}
        body = {"model": info.model, "stream": True, **extras, **asked}
        body |= {"return_progress": True} if info.is_llama else {}
        request = self._http.build_request("POST", "chat/completions", json=body)
        response = await self._http.send(request, stream=True)
        if response.is_success:
            return response
        await response.aread()
        if response.status_code not in _ABOUT_THE_REQUEST:
            raise self._refusal(response.status_code)
        if refused := [name for name in extras if name in response.text]:
            self._refused_fields.add(refused[0])
            return await self._open(asked, info)
        if "context" in response.text:
            raise errors.PromptTooLong("The question does not fit the language model's context.")
        if "tools" in asked and _ABOUT_TOOLS.search(response.text):
            self._info, self._info_at = replace(info, calls_tools=False), time.monotonic()
            raise errors.ToolsRefused("The language model's server takes no tools.")
        raise self._refusal(response.status_code)

    def _refusal(self, status: int) -> errors.LlmFailed:
        kind, fix = errors.LlmFailed, self._fix
        if status == httpx.codes.SERVICE_UNAVAILABLE:
            kind = errors.LlmUnavailable
        elif httpx.codes.is_server_error(status):  # Ollama, or a proxy, whose model's process died
            kind = errors.LlmInterrupted
        elif status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            fix = "Check llm.api_key."
        elif status == httpx.codes.NOT_FOUND:
            self._info = None  # its model may have been removed
        reason = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
        return kind(f"The language model answered HTTP {reason}. {fix}")

    async def _props(self) -> _Props:
        try:
            response = await self._http.get(self._http.base_url.join("../props"))
            return _Props.model_validate_json(response.content)
        except (httpx.HTTPError, ValidationError):
            return _Props()

    async def _models(self) -> list[dict[str, Any]]:
        try:
            return list(map(dict, (await self._http.get("models")).json()["data"]))
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            return []

    async def _first_for_chat(self, listed: list[dict[str, Any]], info: ServerInfo) -> str:
        names = [str(one["id"]) for one in listed if "id" in one]
        for name in sorted(names, key=lambda one: bool(_NOT_FOR_CHAT.search(one))):
            if info.server != "ollama" or await self._ollama.can_chat(name):
                return name
        return "default"  # a server that lists none takes any name for its own

    async def _read(self, response: httpx.Response) -> AsyncGenerator[Delta]:
        finished, timeout_s, timings, stream = False, None, None, events.event_data(response)
        parts: list[events.ToolCallPart] = []
        while True:
            async with asyncio.timeout(timeout_s):
                data = await anext(stream, None)
            if data in (None, "[DONE]"):
                break
            chunk, self._heard_at = self._parse(data), time.monotonic()
            timings = chunk.timings or timings
            for choice in chunk.choices[:1]:
                finished = finished or choice.finish_reason is not None
                parts += choice.delta.tool_calls or []
                if choice.delta.content and not self.is_bundled:
                    timeout_s = _BETWEEN_TOKENS_S
                yield Delta(choice.delta.content or "", choice.finish_reason == "length")
        if not (finished or data):
            raise errors.LlmInterrupted(f"The language model's answer broke off. {self._fix}")
        yield Delta(calls=events.join_tool_calls(parts), timings=timings)

    def _parse(self, data: str) -> events.CompletionChunk:
        try:
            chunk = events.CompletionChunk.model_validate_json(data)
        except ValidationError:
            fault = "The language model sent no chat completion."
            raise errors.LlmFailed(f"{fault} {self._fix}") from None
        if chunk.error:
            raise errors.LlmInterrupted(f"The language model failed in mid-answer. {self._fix}")
        return chunk
