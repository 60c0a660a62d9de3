"""The config of the MCP server in `mcp_house.py`, and what it was asked."""

import json
import sys
from pathlib import Path

SCRIPT = str(Path(__file__).with_name("mcp_house.py"))
TOOLS = {"allow": ["unlock_*", "get_diary"], "safe": ["turn_on", "run_bath", "lights"]}


def command(log):
    return [sys.executable, "-P", SCRIPT, str(log)]


def calls(log, tool=None):
    lines = log.read_text().splitlines() if log.exists() else []
    return [call for call in map(json.loads, lines) if tool in (None, call["tool"])]
