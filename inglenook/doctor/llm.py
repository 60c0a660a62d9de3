"""The checks of the language model: how quickly it answers, and whether it calls a tool."""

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
from services.brain.llm.chat import Chat

_QUESTION = "Why do puddles dry up?"
_FOR_A_TOOL, _ACTION = "Six boxes hold seven pencils each, so work out the total.", "math.calculate"
_PATIENCE_S = 120
_SLOW_START_S = 2.5
_SPOKEN_WORDS_A_SECOND = 3.0  # and on a CPU the voice needs a share too
_LEAST_WORDS = 10  # to tell a pace by


async def check_llm(home: Home, config: Config) -> AsyncIterator[Finding]:
    arrivals: list[tuple[float, str]] = []
    began = time.monotonic()

    def note(text: str) -> None:
        arrivals.extend([(time.monotonic() - began, text)] if text.strip() else [])

    try:
        async with asyncio.timeout(_PATIENCE_S):
            if config.is_a_host:
                await _ask_the_server(home, config, note)
            else:
                await _ask_the_brain(home, _QUESTION, note)
            yield judged(arrivals, config)
        if not config.is_a_host:
            yield _tools(await _ask_the_brain(home, _FOR_A_TOOL, lambda _: None), config)
    except UserError as error:
        yield Finding.failed("llm", str(error))
    except TimeoutError:
        yield Finding.failed("llm", f"It took over {_PATIENCE_S} s. {_how_to_hurry(config)}")


def judged(arrivals: list[tuple[float, str]], config: Config) -> Finding:
    """Each arrival is the seconds since the question, and the words that came then."""
    if not arrivals:
        return Finding.failed("llm", "It gave no words. Use a model that can answer directly.")
    first_s, last_s = arrivals[0][0], arrivals[-1][0]
    words = len("".join(text for _, text in arrivals[1:]).split())
    detail = f"The first words of an open question came in {first_s:.1f} s"
    is_slow = first_s > _SLOW_START_S
    if words >= _LEAST_WORDS and last_s > first_s:
        pace = words / (last_s - first_s)
        detail += f", and the rest at {pace:.1f} a second"
        is_slow |= pace < _SPOKEN_WORDS_A_SECOND
    if is_slow:
        return Finding.warning("llm", f"{detail}, which is slow. {_how_to_hurry(config)}")
    return Finding.ok("llm", f"{detail}.")


def _how_to_hurry(config: Config) -> str:
    if config.llm.url:
        return "Name a smaller llm.model, or give its server a card."
    if config.llm.model:
        return "Close other programs, or remove llm.model, so that one is chosen to fit."
    smaller = {"large": "strong", "strong": "light", "light": "tiny"}.get(config.llm.profile)
    choice = f'set llm.profile = "{smaller}" for a smaller model, ' if smaller else ""
    return f"Close other programs, {choice}or set llm.url to a server on a faster machine."


def _tools(answer: Answer, config: Config) -> Finding:
    if answer.action == _ACTION or (answer.dialogue or {}).get("proposal"):
        return Finding.ok("tools", "The language model called the tool that it was offered.")
    fix = "Choose a llm.model that can, such as Qwen3." if config.llm.tools else "Set llm.tools."
    cause = "The language model calls no tools, so it cannot use an MCP server."
    return (Finding.failed if config.mcp else Finding.warning)("tools", f"{cause} {fix}")


async def _ask_the_brain(home: Home, text: str, note: Callable[[str], None]) -> Answer:
    def on_chunk(chunk: Reply) -> None:
        note(chunk.text if isinstance(chunk, AnswerText) else "")

    asked = Think(text=text, session="doctor", commit=True, stream=True, deadline_s=_PATIENCE_S)
    async with Requester(home, "brain") as brain:
        answer = await brain.call(asked, Answer, on_chunk)
    if answer.problem:
        raise UserError(answer.problem)
    return answer


async def _ask_the_server(home: Home, config: Config, note: Callable[[str], None]) -> None:
    """A host has no brain, so its server reads the usual system prompt too."""
    async with open_llm(home, config.llm) as http:
        messages = [prompt.system(Persona()), prompt.question(_QUESTION, "")]
        async for delta in Chat(http, config.llm).stream(messages, 60):
            note(delta.text)
