"""A server as a skill: its tools are actions, and it hears the yes that an unsafe one needs."""

from collections.abc import Mapping
from typing import Any, ClassVar

from services.brain.asking import NO, YES, ask, waiting
from services.brain.language.wording import listed
from services.brain.mcp.outcome import unsure
from services.brain.mcp.server import Server
from services.brain.mcp.tool import Tool, in_words
from services.brain.skill import Action, Cannot, Heard, OutsideAction, Result, Situation, Skill

_LONGEST_QUESTION = 300  # what is agreed to must all have been said


class _Use(OutsideAction):
    server: ClassVar[Server]
    tool: ClassVar[Tool]
    confirmed: bool = False

    @classmethod
    def mistake_in(cls, arguments: Mapping[str, Any]) -> str | None:
        # Imported only here, so that a brain with no MCP server never waits for them.
        import jsonschema
        import referencing

        schema = cls.tool.parameters
        try:
            # An empty registry, so that a $ref is never fetched.
            kind = jsonschema.validators.validator_for(schema)
            mistake = next(
                kind(schema, registry=referencing.Registry()).iter_errors(arguments), None
            )
        except Exception:  # the schema is at fault, and the server will check for itself
            return None
        return mistake and f"{'.'.join(map(str, mistake.path))}: {mistake.message}"

    @property
    def goes_out(self) -> bool:
        return self.confirmed or self.server.section.is_safe(self.tool.name)

    @property
    def unsure(self) -> str:
        return unsure(in_words(self.server.name), self.tool)

    async def run(self, situation: Situation) -> Result:
        server = in_words(self.server.name)
        if not self.goes_out:
            given = f", with {_spoken(self.arguments)}" if self.arguments else ""
            question = f"Shall I ask {server} to {self.tool.words}{given}?"
            if len(question) > _LONGEST_QUESTION:
                raise Cannot("That needs a yes first, and it's too long for me to read out.")
            raise ask(question, "confirmed", self, situation)
        if not situation.commit:
            return Result(f"I would ask {server} to {self.tool.words}.")
        outcome = await self.server.call(self.tool.name, self.arguments)
        return outcome.as_result(server, self.tool)


class _Decline(Action):
    verb = "decline"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result("Okay, I won't.")


def skill_of(server: Server) -> Skill:
    """Its tools follow the server's."""
    actions: list[type[Action]] = []

    def follow() -> None:
        actions[:] = [_action(server, tool) for tool in server.tools]

    def hear(heard: Heard) -> Action | None:
        is_offered = any(one.verb == heard.note.get("verb") for one in actions)
        if not (is_offered and (asked := waiting(heard, actions))):
            return None
        if YES.fullmatch(heard.request):
            return asked.filled(confirmed=True)
        return _Decline() if NO.fullmatch(heard.request) else None

    server.on_change = follow
    follow()
    name = "mcp_" + server.name.replace(" ", "_")
    return Skill(name, tools=actions, ability=f"use {in_words(server.name)}", hear=hear)


def _action(its_server: Server, its_tool: Tool) -> type[Action]:
    class Use(_Use):
        __doc__ = its_tool.brief_description
        verb = its_tool.verb
        parameters = its_tool.brief_parameters
        server = its_server
        tool = its_tool

    return Use


def _spoken(value: object) -> str:
    if isinstance(value, dict):
        return listed([f"{in_words(key)} {_spoken(one)}" for key, one in value.items()] or ["none"])
    if isinstance(value, list):
        return listed([_spoken(one) for one in value] or ["none"])
    return " ".join(str(value).replace("_", " ").split())
