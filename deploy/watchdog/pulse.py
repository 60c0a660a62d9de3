"""Where each service's heartbeats come from."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import closing, suppress

from common.bus.events import subscribe
from common.messages.worker import Heartbeat
from common.storage.home import Home

_LLM_EVERY_S = 1.0
ANY_PID = 0


def heartbeats(home: Home, service: str) -> AsyncIterator[Heartbeat]:
    if service == "llm":
        return _ask_llama(home)
    return subscribe(home.event_address(service), Heartbeat)


async def _ask_llama(home: Home) -> AsyncIterator[Heartbeat]:
    while True:
        with suppress(OSError):
            if await _llama_serves(home):
                # The brain's heartbeat tells whether it is needed.
                yield Heartbeat(service="llm", pid=ANY_PID, jobs=0, stalled_s=0, idle_s=math.inf)
        await asyncio.sleep(_LLM_EVERY_S)


async def _llama_serves(home: Home) -> bool:
    """`/slots` passes through the loop that makes tokens. `/health` would not show that hung."""
    # Only the status line is wanted, and httpx would add a quarter to this process's memory.
    reader, writer = await asyncio.open_unix_connection(home.llm_socket)
    with closing(writer):
        writer.write(b"GET /slots HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        response = await reader.read()
    return response.startswith(b"HTTP/") and not response.startswith(b"HTTP/1.1 503")  # loading
