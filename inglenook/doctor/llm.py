"""Checks how quickly the language model answers, and whether it can call a tool."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable

from common.bus.requester import Requester
from common.config.persona import Persona
from common.config.settings import Config
from common.messages import Reply
from common.messages.brain import Answer, AnswerText, Think
from common.network.llm_client import open_llm
from common.runtime.errors import UserError
from common.storage.home import Home
from inglenook.doctor.finding import Finding
from services.brain.llm import prompt
from services.brain.llm.chat import ChatClient

_QUESTION = "Why do puddles dry up?"
_TOOL_QUESTION = "Six boxes hold seven pencils each, so work out the total."
_ACTION = "math.calculate"
_TIMEOUT_S = 120
_SLOW_START_S = 2.5
_SPOKEN_WORDS_A_SECOND = 3.0  # and on a CPU the voice needs a share too
_MIN_WORDS = 10  # needed to measure a rate


async def check_llm(home: Home, config: Config) -> AsyncIterator[Finding]:
    arrivals: list[tuple[float, str]] = []
    began = time.monotonic()

    def on_text(text: str) -> None:
        arrivals.extend([(time.monotonic() - began, text)] if text.strip() else [])

    try:
        async with asyncio.timeout(_TIMEOUT_S):
            if config.is_a_host:
                await _ask_server(home, config, on_text)
            else:
                await _ask_brain(home, _QUESTION, on_text)
            yield rate_speed(arrivals, config)
        if not config.is_a_host:
            yield _rate_tool_use(await _ask_brain(home, _TOOL_QUESTION, lambda _: None), config)
    except UserError as error:
        yield Finding("llm", "failed", str(error))
    except TimeoutError:
        yield Finding("llm", "failed", f"It took over {_TIMEOUT_S} s. {_speed_advice(config)}")


def rate_speed(arrivals: list[tuple[float, str]], config: Config) -> Finding:
    """Rates an answer's speed, given the seconds at which each of its parts arrived."""
    if not arrivals:
        return Finding("llm", "failed", "It gave no words. Use a model that can answer directly.")
    first_s, last_s = arrivals[0][0], arrivals[-1][0]
    words = len("".join(text for _, text in arrivals[1:]).split())
    detail = f"The first words of an open question came in {first_s:.1f} s"
    is_slow = first_s > _SLOW_START_S
    if words >= _MIN_WORDS and last_s > first_s:
        pace = words / (last_s - first_s)
        detail += f", and the rest at {pace:.1f} a second"
        is_slow |= pace < _SPOKEN_WORDS_A_SECOND
    if is_slow:
        return Finding("llm", "warning", f"{detail}, which is slow. {_speed_advice(config)}")
    return Finding("llm", "ok", f"{detail}.")


def _speed_advice(config: Config) -> str:
    if config.llm.url:
        return "Name a smaller llm.model, or give its server a card."
    if config.llm.model:
        return "Close other programs, or remove llm.model, so that one is chosen to fit."
    smaller = {"large": "strong", "strong": "light", "light": "tiny"}.get(config.llm.profile)
    choice = f'set llm.profile = "{smaller}" for a smaller model, ' if smaller else ""
    return f"Close other programs, {choice}or set llm.url to a server on a faster machine."


def _rate_tool_use(answer: Answer, config: Config) -> Finding:
    if answer.action == _ACTION or (answer.dialogue or {}).get("proposal"):
        return Finding("tools", "ok", "The language model called the tool that it was offered.")
    fix = "Choose a llm.model that can, such as Qwen3." if config.llm.tools else "Set llm.tools."
    cause = "The language model calls no tools, so it cannot use an MCP server."
    return Finding("tools", "failed" if config.mcp else "warning", f"{cause} {fix}")


async def _ask_brain(home: Home, text: str, on_text: Callable[[str], None]) -> Answer:
    def on_chunk(chunk: Reply) -> None:
        on_text(chunk.text if isinstance(chunk, AnswerText) else "")

    asked = Think(text=text, session="doctor", commit=True, stream=True, deadline_s=_TIMEOUT_S)
    async with Requester(home, "brain") as brain:
        answer = await brain.call(asked, Answer, on_chunk)
    if answer.problem:
        raise UserError(answer.problem)
    return answer


async def _ask_server(home: Home, config: Config, on_text: Callable[[str], None]) -> None:
    """Asks the LLM server directly, with the usual system prompt, since a host has no brain."""
    async with open_llm(home, config.llm) as http:
        messages = [prompt.system(Persona()), prompt.question(_QUESTION, "")]
        async for delta in ChatClient(http, config.llm).stream(messages, 60):
            on_text(delta.text)
