"""The tools of one turn, and the checks between a call of the model's and the executor."""

from collections.abc import Sequence
from typing import Any

import msgpack
from pydantic import JsonValue, TypeAdapter, ValidationError

from services.brain.llm.tools import Fit, Tool
from services.brain.llm.tracing import Said
from services.brain.skill import Action, Call, OutsideAction, ToolCall
from services.brain.understanding.intents import own_words

_FEW_WORDS = 2
_NAMES = ("name", "which", "room")
_ARGUMENTS = TypeAdapter(dict[str, JsonValue])


class BadCall(Exception):
    """The message is for the model."""


class Offer:
    def __init__(self, tools: Sequence[Tool], question: str) -> None:
        self.tools = tools
        self.said = Said(question)

    def check(self, written: ToolCall) -> Call:
        """An argument that was not said is dropped. If any doubt is left, the call needs a yes."""
        name = written.name.replace(".", "_")
        if not (tool := next((one for one in self.tools if one.name == name), None)):
            raise BadCall("There is no such tool.")
        try:
            arguments = _ARGUMENTS.validate_json(written.arguments.strip() or "{}")
            if issubclass(tool.action, OutsideAction):
                outside = _checked_outside(tool.action, arguments)
                is_doubtful = bool(self._unsaid(tool, arguments)) or not self._is_plain(
                    tool, outside
                )
                # One that does not go out asks its own question.
                return Call(tool.skill, outside, written, is_doubtful and outside.goes_out)
            action, is_traced = self._traced(tool, arguments)
        except ValidationError as error:
            raise BadCall(explain_arguments(error)) from None
        is_doubtful = not (is_traced and self._is_plain(tool, action))
        needs_a_yes = {"always": True, "never": False}.get(action.asks_first, is_doubtful)
        return Call(tool.skill, action, written, needs_a_yes)

    def _traced(self, tool: Tool, arguments: dict[str, Any]) -> tuple[Action, bool]:
        """The action, and whether what it needs was both said and given by the model."""
        offered = tool.parameters["properties"]
        # The rest are for a person to fill in, as the "yes" that clears a list is.
        if unknown := arguments.keys() - offered.keys():
            raise BadCall(f"There is no argument called {', '.join(sorted(unknown))}.")
        parsed = {name: one for name in offered if (one := self.said.parsed(name)) is not None}
        spaced = {
            name: one.replace("_", " ")  # a model may write a name as a program would
            for name, one in arguments.items()
            if name in _NAMES and isinstance(one, str) and not _is_listed(one, offered[name])
        }
        given = tool.action.model_validate(parsed | arguments | spaced).given
        unsaid = self._unsaid(tool, given)
        needed = unsaid & set(tool.parameters.get("required", ())) - parsed.keys()
        if needed and not tool.only_looks_up:
            raise BadCall(f"The arguments are wrong. {', '.join(sorted(needed))}: use my words.")
        kept = {name: one for name, one in given.items() if name not in unsaid - needed}
        return tool.action.model_validate(kept | parsed), not (needed or unsaid & parsed.keys())

    def _unsaid(self, tool: Tool, arguments: dict[str, Any]) -> set[str]:
        """A choice from a schema's own short list need not be in the words."""
        schemas = tool.parameters.get("properties", {})
        return {
            name
            for name, value in arguments.items()
            if not (_is_listed(value, schemas.get(name)) or self.said.holds(name, value))
        }

    def _is_plain(self, tool: Tool, action: Action) -> bool:
        """Whether the request plainly asks for this, and for nothing more."""
        wording = own_words(tool.name)
        left = self.said.left_over(action.given, wording)
        is_harmless = tool.only_looks_up or action.asks_first == "as a question"
        if not wording:  # with no examples, its words cannot be told from others
            return (tool.fit == Fit.SURE or is_harmless) and not left & {"not", "never", "no"}
        if is_harmless:
            fits = tool.fit == Fit.SURE or (tool.fit == Fit.LIKELY and len(left) <= _FEW_WORDS)
            return fits and not any(map(self.said.is_particular, left))
        texts = [one for name, one in action.given.items() if self.said.may_fill(name)]
        return tool.fit == Fit.SURE and not left and not any(map(self.said.swallows, texts))


def explain_arguments(error: ValidationError) -> str:
    mistakes = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
    return f"The arguments are wrong. {'; '.join(mistakes)}"[:300]


def _is_listed(value: Any, schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    if isinstance(value, list):
        return all(_is_listed(one, schema.get("items")) for one in value)
    return value in schema.get("enum", ()) or any(
        _is_listed(value, one) for one in schema.get("anyOf", ())
    )


def _checked_outside(action: type[OutsideAction], arguments: dict[str, Any]) -> OutsideAction:
    try:
        msgpack.packb(arguments)
    except OverflowError:
        raise BadCall("A number in the arguments is too large.") from None
    if mistake := action.mistake_in(arguments):
        raise BadCall(f"The arguments are wrong. {mistake}"[:300])
    return action(arguments=arguments)
