"""Builds a request for one tool call, as JSON constrained to the offered tools' schemas.

The tools are named in the last message, so all before it stays cached, and the model's template
need know nothing of tools.
"""

from typing import Any

from services.brain.lang import read_table
from services.brain.llm.call_checker import ToolCallChecker
from services.brain.llm.chat import GREEDY_SAMPLING
from services.brain.llm.tools import Relevance, Tool
from services.brain.skill import ExternalAction

MAX_TOKENS = 100
_ALWAYS_REQUIRED = ("text", "items")  # optional in the actions, but the model must give them


def request_for(question: str, checker: ToolCallChecker) -> tuple[str, dict[str, object]]:
    """Returns the last message's text, and the request's other fields."""
    parameters = {tool.name: _schema_to_fill(tool, checker) for tool in checker.tools}
    lines = [
        f"{tool.name}({', '.join(parameters[tool.name]['properties'])}): {tool.description}"
        for tool in checker.tools
    ]
    if example := read_table("calls").get(first := checker.tools[0].name):
        request, _, arguments = example.partition(" => ")
        lines.append(f'Example: {request} {{"name":"{first}","arguments":{arguments}}}')
    text = "\n".join(
        ["Turn my request into one of these calls, as JSON.", *lines, f"Request: {question}"]
    )
    calls = [
        _object({"name": {"const": name}, "arguments": one}) for name, one in parameters.items()
    ]
    # "none" is offered sparingly: a small model picks it, and then invents the result.
    if checker.tools[0].relevance == Relevance.POSSIBLE or issubclass(
        checker.tools[0].action, ExternalAction
    ):
        calls.append(_object({"name": {"const": "none"}}))
    definitions = {
        kind: {
            name: one
            for tool in checker.tools
            for name, one in tool.parameters.get(kind, {}).items()
        }
        for kind in ("$defs", "definitions")
    }
    schema = {"name": "call", "schema": {"anyOf": calls, **definitions}}
    return text, {
        "response_format": {"type": "json_schema", "json_schema": schema},
        **GREEDY_SAMPLING,
    }


def _schema_to_fill(tool: Tool, checker: ToolCallChecker) -> dict[str, Any]:
    properties = tool.parameters.get("properties", {})
    if not issubclass(tool.action, ExternalAction):
        properties = {
            name: one for name, one in properties.items() if checker.grounding.may_fill(name)
        }
    needed = (*tool.parameters.get("required", ()), *_ALWAYS_REQUIRED)
    required = [name for name in properties if name in needed]
    return _object(properties) | {"required": required}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
