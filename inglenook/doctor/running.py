"""The checks that need the services: their states, the language model, and a spoken turn."""

import asyncio
import time
from collections.abc import AsyncIterator

from common.audio import MIC_RATE, VOICE_RATE, from_pcm, resample, to_pcm
from common.client import Reply
from common.config import Config
from common.errors import UserError
from common.home import Home
from common.llm import open_llm
from deploy.status import read_status
from inglenook.connecting import own_client
from inglenook.doctor.finding import Finding
from inglenook.saying import voice_pieces
from services.brain.llm.chat import Chat, ToolsRefused

_QUESTION, _ROUTE = "What time is it?", "clock"
_TRIES = 3  # a voice says it differently each time, and once may be too unclear
_LLM_S = _TURN_S = 90
_TOOL = {
    "type": "function",
    "function": {
        "name": "ring_bell",
        "description": "Ring the bell.",
        "parameters": {"type": "object", "properties": {"times": {"type": "integer"}}},
    },
}


async def check_services(home: Home) -> AsyncIterator[Finding]:
    status = await read_status(home)
    unready = {name: one for name, one in status.services.items() if one.state != "ready"}
    for name, service in unready.items():
        fix = service.error or f"See `inglenook logs {name}`."
        again = f"`inglenook ctl restart {name}` starts it again."
        yield Finding.failed("services", f"{name} is {service.state}. {fix} {again}")
    if not unready:
        yield Finding.ok("services", f"All {len(status.services)} are ready.")
    for warning in status.warnings:
        yield Finding.warning("services", warning)


async def check_llm(home: Home, config: Config) -> AsyncIterator[Finding]:
    async with open_llm(home, config.llm) as http:
        chat = Chat(http, config.llm)
        try:
            async with asyncio.timeout(_LLM_S):
                began, hello = time.monotonic(), [{"role": "user", "content": "Say hello."}]
                if not "".join([delta.text async for delta in chat.stream(hello, 40)]).strip():
                    raise UserError("It gave no words. Use a model that can answer directly.")
                yield Finding.ok("llm", f"It answered in {time.monotonic() - began:.1f} s.")
                calls_tools = await _calls_a_tool(chat)
        except UserError as error:
            yield Finding.failed("llm", str(error))
            return
        except TimeoutError:
            yield Finding.failed("llm", f"It took over {_LLM_S} s. Choose a smaller llm.model.")
            return
    if calls_tools:
        yield Finding.ok("tools", "The language model called the tool that it was offered.")
        return
    fix = "Choose a llm.model that can, such as Qwen3." if config.llm.tools else "Set llm.tools."
    is_needed = config.mcp and not any("llm" in host.services for host in config.hosts.values())
    cause = "The language model calls no tools, so it cannot search or use an MCP server."
    yield (Finding.failed if is_needed else Finding.warning)("tools", f"{cause} {fix}")


async def check_turn(home: Home) -> AsyncIterator[Finding]:
    """The house's own voice asks, so that no one's recording is needed."""
    try:
        async with asyncio.timeout(_TURN_S):
            for _ in range(_TRIES):
                reply = await _ask_aloud(home)
                if reply.route == _ROUTE or reply.outcome == "failed":
                    break
    except (UserError, TimeoutError) as error:
        yield Finding.failed("turn", str(error) or "It never ended. See `inglenook logs`.")
        return
    if reply.outcome == "failed" or (reply.outcome == "answered" and not reply.pcm):
        yield Finding.failed("turn", reply.problem or "It made no sound. See `inglenook logs`.")
    elif reply.route != _ROUTE:
        fix = "Run `inglenook models pull stt`, or choose a larger stt.model."
        yield Finding.failed("turn", f"A spoken question was misheard. {fix}")
    else:
        wait = f"{reply.first_audio_ms:,} ms"
        yield Finding.ok(
            "turn", f"A spoken question was heard, and answered by {reply.voice}, in {wait}."
        )


async def _ask_aloud(home: Home) -> Reply:
    sound, _ = await voice_pieces(home, [_QUESTION], "default")
    async with own_client(home) as client:
        return await client.ask_aloud(to_pcm(resample(from_pcm(sound), VOICE_RATE, MIC_RATE)))


async def _calls_a_tool(chat: Chat) -> bool:
    if not (await chat.traits()).calls_tools:
        return False
    order = [{"role": "user", "content": "Ring the bell twice. Use the tool."}]
    try:
        deltas = [delta async for delta in chat.stream(order, 100, [_TOOL])]
    except ToolsRefused:
        return False
    return any(call.name == "ring_bell" for delta in deltas for call in delta.calls)
