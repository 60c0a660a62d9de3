"""The skills' actions, as tools that a model can call."""

import json
from collections.abc import Sequence
from functools import cache
from inspect import cleandoc
from typing import Any

import msgpack
from pydantic import JsonValue, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from common.config import Config
from services.brain.llm import prompt
from services.brain.skill import Action, Call, OutsideAction, Skill, ToolCall

ROOMY_CONTEXT = 8_000  # tokens; in fewer, every tool would leave no room for the conversation
_FOR_THE_REST = 1_000  # tokens: the system prompt, a question and its answer
_ARGUMENTS = TypeAdapter(dict[str, JsonValue])


class BadCall(Exception):
    """The message is for the model."""


class Toolbox:
    def __init__(self, skills: Sequence[Skill], config: Config) -> None:
        # A skill that takes questions while it is off says how to turn it on, as a tool too.
        offered = [skill for skill in skills if skill.match or skill.is_on(config)]
        self._tools = {
            f"{skill.name}_{action.verb}": (skill, action)
            for skill in offered
            for action in skill.tools
        }
        self._outside = {
            name: action
            for name, (_, action) in self._tools.items()
            if issubclass(action, OutsideAction)
        }
        self._schemas: dict[int, list[dict[str, Any]]] = {}  # by context

    @property
    def names(self) -> list[str]:
        return list(self._tools)

    @property
    def has_outside_tools(self) -> bool:
        return bool(self._outside)

    def schemas(self, context: int) -> list[dict[str, Any]]:
        """For a model with a context of so many tokens."""
        if context not in self._schemas:
            self._schemas[context] = self._fitted(context)
        return self._schemas[context]

    def crowded_out(self, context: int) -> list[str]:
        offered = {schema["function"]["name"] for schema in self.schemas(context)}
        return [name for name in self._outside if name not in offered]

    def check(self, call: ToolCall, *, lookups_only: bool) -> Call:
        if not (tool := self._tools.get(call.name.replace(".", "_"))):
            raise BadCall("There is no such tool.")
        skill, action = tool
        if lookups_only and (skill.aside or action.has_effects or not action.repeatable):
            raise BadCall("That tool cannot be used now.")
        try:
            if issubclass(action, OutsideAction):
                return Call(skill, _checked_outside(action, call.arguments), call)
            checked = action.model_validate_json(call.arguments.strip() or "{}")
        except ValidationError as error:
            raise BadCall(explain_arguments(error)) from None
        # The rest are for a person to fill in, as the "yes" that clears a list is.
        offered = _schema(call.name, action)["function"]["parameters"]["properties"]
        if unknown := checked.model_fields_set - set(offered):
            raise BadCall(f"There is no argument called {', '.join(sorted(unknown))}.")
        return Call(skill, checked, call)

    def _fitted(self, context: int) -> list[dict[str, Any]]:
        """Outside tools get the room that is left."""
        schemas = [
            _schema(name, action)
            for name, (_, action) in self._tools.items()
            if name not in self._outside and (context >= ROOMY_CONTEXT or not action.minor)
        ]
        room = context - _FOR_THE_REST - prompt.tokens(schemas) if self._outside else 0
        for name, action in self._outside.items():
            schema = _function(name, action, action.parameters)
            if (size := prompt.tokens([schema])) <= room:
                schemas.append(schema)
                room -= size
        return schemas


def as_tool_call(call: Call) -> ToolCall:
    """As the model would have written it."""
    action = call.action
    arguments = action.arguments if isinstance(action, OutsideAction) else action.model_dump()
    return ToolCall(f"{call.skill.name}_{action.verb}", json.dumps(arguments), "call00000")


def _checked_outside(action: type[OutsideAction], text: str) -> OutsideAction:
    arguments = _ARGUMENTS.validate_json(text.strip() or "{}")
    try:
        msgpack.packb(arguments)
    except OverflowError:
        raise BadCall("A number in the arguments is too large.") from None
    if mistake := action.mistake_in(arguments):
        raise BadCall(f"The arguments are wrong. {mistake}"[:300])
    return action(arguments=arguments)


def explain_arguments(error: ValidationError) -> str:
    mistakes = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
    return f"The arguments are wrong. {'; '.join(mistakes)}"[:300]


class _Brief(GenerateJsonSchema):
    """Every token of a schema is read with every question."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def update_with_validations(self, *_: object, **__: object) -> None:
        """Bounds are left to validation: llama.cpp refuses a grammar with a long `maxLength`."""

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])


@cache
def _schema(name: str, action: type[Action]) -> dict[str, Any]:
    full = action.model_json_schema(schema_generator=_Brief)
    parameters: dict[str, Any] = {
        key: full[key] for key in ("type", "properties", "required", "$defs") if key in full
    }
    return _function(name, action, parameters)


def _function(name: str, action: type[Action], parameters: dict[str, Any]) -> dict[str, Any]:
    function = {
        "name": name,
        "description": cleandoc(action.__doc__ or name),
        "parameters": parameters,
    }
    return {"type": "function", "function": function}
