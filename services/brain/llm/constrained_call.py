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
    lines, calls = ["Turn my request into one of these calls, as JSON."], []
    definitions: dict[str, dict[str, Any]] = {"$defs": {}, "definitions": {}}
    for tool in checker.tools:
        arguments = _schema_to_fill(tool, checker)
        lines.append(f"{tool.name}({', '.join(arguments['properties'])}): {tool.description}")
        calls.append(_object({"name": {"const": tool.name}, "arguments": arguments}))
        for kind, defined in definitions.items():
            defined.update(tool.parameters.get(kind, {}))
    first = checker.tools[0]
    if example := read_table("calls").get(first.name):
        request, _, filled = example.partition(" => ")
        lines.append(f'Example: {request} {{"name":"{first.name}","arguments":{filled}}}')
    lines.append(f"Request: {question}")
    # "none" is offered sparingly: a small model picks it, and then invents the result.
    if first.relevance == Relevance.POSSIBLE or issubclass(first.action, ExternalAction):
        calls.append(_object({"name": {"const": "none"}}))
    schema = {"name": "call", "schema": {"anyOf": calls, **definitions}}
    response_format = {"type": "json_schema", "json_schema": schema}
    return "\n".join(lines), {"response_format": response_format, **GREEDY_SAMPLING}


def _schema_to_fill(tool: Tool, checker: ToolCallChecker) -> dict[str, Any]:
    properties = tool.parameters.get("properties", {})
    if not issubclass(tool.action, ExternalAction):
        may_fill = checker.grounding.may_fill
        properties = {name: one for name, one in properties.items() if may_fill(name)}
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
