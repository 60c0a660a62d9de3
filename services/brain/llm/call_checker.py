"""Checks the model's tool calls before the executor runs them."""

from collections.abc import Sequence
from typing import Any

import msgpack
from pydantic import JsonValue, TypeAdapter, ValidationError

from services.brain.llm.grounding import Grounding
from services.brain.llm.tools import Relevance, Tool
from services.brain.skill import Action, ActionCall, ExternalAction, ToolCall
from services.brain.understanding.intents import typical_stems

_FEW_WORDS = 2
_NAMES = ("name", "which", "room")
_ARGUMENTS = TypeAdapter(dict[str, JsonValue])


class BadCall(Exception):
    """A tool call is invalid. The message is sent back to the model."""


class ToolCallChecker:
    """Validates tool calls against the tools on offer and the words of the question."""

    def __init__(self, tools: Sequence[Tool], question: str) -> None:
        self.tools = tools
        self.grounding = Grounding(question)

    def check(self, written: ToolCall) -> ActionCall:
        """Drops arguments that were not said, and marks a doubtful call for confirmation."""
        name = written.name.replace(".", "_")
        if not (tool := next((one for one in self.tools if one.name == name), None)):
            raise BadCall("There is no such tool.")
        try:
            arguments = _ARGUMENTS.validate_json(written.arguments.strip() or "{}")
            if issubclass(tool.action, ExternalAction):
                external = _validated_external(tool.action, arguments)
                is_grounded = not self._ungrounded(tool, arguments)
                is_clear = is_grounded and self._is_clearly_asked(tool, external)
                # An unapproved action asks for confirmation itself.
                needs_confirmation = external.is_approved and not is_clear
                return ActionCall(tool.skill, external, written, needs_confirmation)
            action, is_grounded = self._grounded_action(tool, arguments)
        except ValidationError as error:
            raise BadCall(explain_arguments(error)) from None
        is_doubtful = not (is_grounded and self._is_clearly_asked(tool, action))
        needs_confirmation = {"always": True, "never": False}.get(action.asks_first, is_doubtful)
        return ActionCall(tool.skill, action, written, needs_confirmation)

    def _grounded_action(self, tool: Tool, arguments: dict[str, Any]) -> tuple[Action, bool]:
        """Returns the action, and whether all the arguments that it needs were said."""
        offered = tool.parameters["properties"]
        # Hidden fields, such as the "yes" that clears a list, are not for the model.
        if unknown := arguments.keys() - offered.keys():
            raise BadCall(f"There is no argument called {', '.join(sorted(unknown))}.")
        parsed = {name: one for name in offered if (one := self.grounding.parsed(name)) is not None}
        spaced = {
            name: one.replace("_", " ")  # a model may write a name as a program would
            for name, one in arguments.items()
            if name in _NAMES and isinstance(one, str) and not _is_enum_value(one, offered[name])
        }
        given = tool.action.model_validate(parsed | arguments | spaced).given
        ungrounded = self._ungrounded(tool, given)
        needed = ungrounded & set(tool.parameters.get("required", ())) - parsed.keys()
        if needed and not tool.is_read_only:
            raise BadCall(f"The arguments are wrong. {', '.join(sorted(needed))}: use my words.")
        kept = {name: one for name, one in given.items() if name not in ungrounded - needed}
        return tool.action.model_validate(kept | parsed), not (needed or ungrounded & parsed.keys())

    def _ungrounded(self, tool: Tool, arguments: dict[str, Any]) -> set[str]:
        """Returns the names of the arguments that were not said. Enum values are exempt."""
        schemas = tool.parameters.get("properties", {})
        free = (one for one in arguments if not _is_enum_value(arguments[one], schemas.get(one)))
        return {name for name in free if not self.grounding.contains(name, arguments[name])}

    def _is_clearly_asked(self, tool: Tool, action: Action) -> bool:
        """Whether the request clearly asks for this action, and for nothing more."""
        wording = typical_stems(tool.name)
        left = self.grounding.unused_stems(action.given, wording)
        is_harmless = tool.is_read_only or action.asks_first == "as a question"
        is_sure = tool.relevance == Relevance.SURE
        if not wording:  # with no examples, its usual wording is unknown
            return (is_sure or is_harmless) and not left & {"not", "never", "no"}
        if is_harmless:
            fits = is_sure or (tool.relevance == Relevance.LIKELY and len(left) <= _FEW_WORDS)
            return fits and not any(map(self.grounding.is_number_or_name, left))
        texts = [one for name, one in action.given.items() if self.grounding.may_fill(name)]
        return is_sure and not left and not any(map(self.grounding.takes_too_much, texts))


def explain_arguments(error: ValidationError) -> str:
    mistakes = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
    return f"The arguments are wrong. {'; '.join(mistakes)}"[:300]


def _is_enum_value(value: Any, schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    if isinstance(value, list):
        return all(_is_enum_value(one, schema.get("items")) for one in value)
    options = schema.get("anyOf", ())
    return value in schema.get("enum", ()) or any(_is_enum_value(value, one) for one in options)


def _validated_external(action: type[ExternalAction], arguments: dict[str, Any]) -> ExternalAction:
    try:
        msgpack.packb(arguments)
    except OverflowError:
        raise BadCall("A number in the arguments is too large.") from None
    if mistake := action.argument_error(arguments):
        raise BadCall(f"The arguments are wrong. {mistake}"[:300])
    return action(arguments=arguments)
