"""The skills' actions, as tools that a model can call."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from inspect import cleandoc
from typing import Any

from pydantic import ValidationError
from pydantic.json_schema import GenerateJsonSchema

from common.config import Config
from services.brain.skill import Action, Call, Skill

ROOMY_CONTEXT = 8_000  # tokens; in fewer, every tool would leave no room for the conversation


@dataclass
class ToolCall:
    """As the model wrote it."""

    name: str = ""
    arguments: str = ""  # JSON
    id: str = ""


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

    @property
    def names(self) -> list[str]:
        return list(self._tools)

    def schemas(self, context: int) -> list[dict[str, Any]]:
        """For a model with a context of so many tokens."""
        return [
            _schema(name, action)
            for name, (_, action) in self._tools.items()
            if context >= ROOMY_CONTEXT or not action.minor
        ]

    def check(self, call: ToolCall, *, lookups_only: bool) -> Call:
        if not (tool := self._tools.get(call.name.replace(".", "_"))):
            raise BadCall("There is no such tool.")
        skill, action = tool
        if lookups_only and (skill.aside or action.has_effects or not action.repeatable):
            raise BadCall("That tool cannot be used now.")
        try:
            checked = action.model_validate_json(call.arguments.strip() or "{}")
        except ValidationError as error:
            raise BadCall(explain_arguments(error)) from None
        # The rest are for a person to fill in, as the "yes" that clears a list is.
        offered = _schema(call.name, action)["function"]["parameters"]["properties"]
        if unknown := checked.model_fields_set - set(offered):
            raise BadCall(f"There is no argument called {', '.join(sorted(unknown))}.")
        return Call(skill, checked)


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
    parameters = {
        key: full[key] for key in ("type", "properties", "required", "$defs") if key in full
    }
    function = {
        "name": name,
        "description": cleandoc(action.__doc__ or name),
        "parameters": parameters,
    }
    return {"type": "function", "function": function}
