"""Wraps the MCP SDK. It takes most of a second to import, so it is loaded only if needed."""

import json
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError
from mcp.types import TextContent

from common.config.integrations import McpServer
from services.brain.mcp.tool import McpOutcome, McpTool

_MAX_PAGES = 20
_MAX_CHARACTERS = 100_000  # of a result


class McpConnection:
    """An open connection to an MCP server."""

    def __init__(self, client: Client) -> None:
        self._client = client

    async def tools(self) -> list[McpTool]:
        found, cursor = [], None
        for _ in range(_MAX_PAGES):
            page = await self._client.list_tools(cursor=cursor)
            found += [
                McpTool(
                    name=one.name,
                    description=one.description or "",
                    parameters=one.input_schema,
                    read_only=one.annotations.read_only_hint if one.annotations else None,
                )
                for one in page.tools
            ]
            if not (cursor := page.next_cursor):
                break
        return found

    async def call(self, tool: str, arguments: dict[str, Any]) -> McpOutcome:
        try:
            result = await self._client.call_tool(tool, arguments)
        except (ConnectionClosedError, RequestTimeoutError):
            return McpOutcome("unknown")
        except MCPError as error:
            is_refusal = -32_602 <= error.code <= -32_600  # JSON-RPC's codes for a bad request
            return McpOutcome("failed" if is_refusal else "unknown")
        text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
        if not text and result.structured_content:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        return McpOutcome("failed" if result.is_error else "done", text[:_MAX_CHARACTERS])


@asynccontextmanager
async def connect(server: McpServer, folder: Path) -> AsyncIterator[McpConnection]:
    """Connects to the server. If it is a command, it is started in `folder`."""
    async with AsyncExitStack() as stack:
        if server.url:
            headers = {"Authorization": f"Bearer {server.token}"} if server.token else {}
            # With a transport of our own, a proxy in the environment sees nothing of the house.
            http = httpx2.AsyncClient(
                headers=headers, transport=httpx2.AsyncHTTPTransport(), timeout=None
            )
            await stack.enter_async_context(http)
            transport = streamable_http_client(server.url, http_client=http)
        else:
            program, *arguments = server.command
            command = StdioServerParameters(
                command=program, args=arguments, env=server.env, cwd=folder
            )
            transport = stdio_client(command, sys.stderr)
        client = Client(transport, cache=None, validate_tool_results=False)
        yield McpConnection(await stack.enter_async_context(client))
