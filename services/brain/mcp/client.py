"""Keeps a connection to one MCP server, whose failures never stop the brain."""

import asyncio
import importlib
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from common.config.integrations import McpServer
from common.storage.files import write_atomically
from common.storage.home import Home
from services.brain.mcp.tool import McpOutcome, McpTool

if TYPE_CHECKING:
    from services.brain.mcp.sdk import McpConnection

log = logging.getLogger(__name__)

_START_S = 60.0  # a command may install itself first
_REACH_S = 5.0  # for a call to find its server, which may be starting
_LIST_S = 3.0
_POLL_S = 15.0
_FIRST_RETRY_S, _LAST_RETRY_S = 0.5, 30.0
_TOOLS = TypeAdapter(list[McpTool])


class McpClient:
    """Calls one MCP server's tools, keeps their list current, and reconnects with back-off."""

    def __init__(self, home: Home, name: str, section: McpServer) -> None:
        self.name = name
        self.section = section
        self.tools: list[McpTool] = []  # those that are allowed
        self.on_change: Callable[[], None] = lambda: None
        self.problem: str | None = None
        self._folder = home.config_file.parent
        self._connection: McpConnection | None = None
        self._is_connected = asyncio.Event()
        self._wake = asyncio.Event()
        # A brain that has restarted in mid-turn must offer the same tools at once.
        self._listing = home.runtime / f"mcp-{name}.tools"
        with suppress(OSError, ValueError):
            listed = _TOOLS.validate_json(self._listing.read_bytes())
            self.tools = [tool for tool in listed if section.allows(tool.name)]

    async def call(self, tool: str, arguments: dict[str, Any]) -> McpOutcome:
        if not (connection := await self._live_connection()):
            return McpOutcome("unsent")
        try:
            async with asyncio.timeout(self.section.timeout_s):
                outcome = await connection.call(tool, arguments)
        except Exception as error:  # it may have acted, whatever went wrong afterwards
            log.warning("a tool gave no result", extra={"tool": tool, "reason": _error_type(error)})
            outcome = McpOutcome("unknown")
        if outcome.kind == "unknown":
            self._wake.set()
        return outcome

    async def stay_connected(self) -> None:
        sdk = await asyncio.to_thread(importlib.import_module, "services.brain.mcp.sdk")
        retry_s = _FIRST_RETRY_S
        while True:
            try:
                async with (
                    asyncio.timeout(_START_S) as starting,
                    sdk.connect(self.section, self._folder) as connection,
                ):
                    self._set_tools(await connection.tools())
                    starting.reschedule(None)
                    retry_s = _FIRST_RETRY_S
                    await self._watch(connection)
            except Exception as error:
                self._note_fault(error)
            await self._sleep(retry_s)
            retry_s = min(2 * retry_s, _LAST_RETRY_S)

    async def _live_connection(self) -> "McpConnection | None":
        """Returns a connection that has just answered, so that a dead server is never called."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_REACH_S):
                while True:
                    if connection := self._connection:
                        with suppress(Exception):
                            await connection.tools()
                            return connection
                    self._is_connected.clear()
                    self._wake.set()
                    await self._is_connected.wait()
        self._wake.set()
        return None

    async def _watch(self, connection: "McpConnection") -> None:
        self._connection = connection
        try:
            while True:
                self._is_connected.set()
                await self._sleep(_POLL_S)
                async with asyncio.timeout(_LIST_S):
                    self._set_tools(await connection.tools())
        finally:
            self._connection = None

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._wake.wait()
        self._wake.clear()

    def _set_tools(self, listed: list[McpTool]) -> None:
        tools = [tool for tool in listed if self.section.allows(tool.name)]
        names = ", ".join(tool.name for tool in listed[:40]) or "none"
        unlisted = f"mcp.{self.name}.allow names none of its tools. They are: {names}."
        self.problem = None if tools else unlisted
        if tools != self.tools:
            self.tools = tools
            self.on_change()
            with suppress(OSError):
                write_atomically(self._listing, _TOOLS.dump_json(tools))

    def _note_fault(self, error: Exception) -> None:
        keys = "url and token" if self.section.url else "command, and `inglenook logs brain`"
        problem = (
            f"The MCP server {self.name} does not answer ({_error_type(error)}), and is being "
            f"tried again. Check that it runs, and its {keys}."
        )
        if problem != self.problem:
            log.warning(problem)
        self.problem = problem


def _error_type(error: BaseException) -> str:
    """Returns the error's class name. Its message may hold a secret or a user's words."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return type(error).__name__
