"""Turns an MCP server into a skill, whose unsafe tools ask for confirmation."""

from collections.abc import Mapping
from typing import Any, ClassVar

from services.brain import skill
from services.brain.asking import NO, YES, Decline, ask, waiting
from services.brain.language.wording import in_words, with_values
from services.brain.mcp.client import McpClient
from services.brain.mcp.tool import McpTool, no_result_text
from services.brain.skill import Action, Cannot, ExternalAction, Result, Situation, Skill

_LONGEST_QUESTION = 300  # the whole request must be read out before a yes


class _McpAction(ExternalAction):
    server: ClassVar[McpClient]
    tool: ClassVar[McpTool]
    confirmed: bool = False

    @classmethod
    def argument_error(cls, arguments: Mapping[str, Any]) -> str | None:
        # Imported only here, so that a brain with no MCP server never waits for them.
        import jsonschema
        import referencing

        schema = cls.tool.parameters
        try:
            # An empty registry, so that a $ref is never fetched.
            kind = jsonschema.validators.validator_for(schema)
            validator = kind(schema, registry=referencing.Registry())
            mistake = next(validator.iter_errors(arguments), None)
        except Exception:  # the schema is at fault, and the server will check for itself
            return None
        return mistake and f"{'.'.join(map(str, mistake.path))}: {mistake.message}"

    @property
    def is_approved(self) -> bool:
        return self.confirmed or self.server.section.is_safe(self.tool.name)

    @property
    def words(self) -> str:
        return with_values(f"ask {in_words(self.server.name)} to {self.tool.words}", self.arguments)

    @property
    def no_result_text(self) -> str:
        return no_result_text(in_words(self.server.name), self.tool)

    async def run(self, situation: Situation) -> Result:
        server = in_words(self.server.name)
        if not self.is_approved:
            question = f"Shall I {self.words}?"
            if len(question) > _LONGEST_QUESTION:
                raise Cannot("That needs a yes first, and it's too long for me to read out.")
            raise ask(question, "confirmed", self, situation)
        if not situation.commit:
            return Result(f"I would ask {server} to {self.tool.words}.")
        outcome = await self.server.call(self.tool.name, self.arguments)
        return outcome.as_result(server, self.tool)


def skill_of(server: McpClient) -> Skill:
    """Returns a skill whose tools are updated when the server's change."""
    actions: list[type[Action]] = []

    def follow() -> None:
        actions[:] = [_action(server, tool) for tool in server.tools]

    def hear(heard: skill.SpokenRequest) -> Action | None:
        is_offered = any(one.verb == heard.note.get("verb") for one in actions)
        if not (is_offered and (asked := waiting(heard, actions))):
            return None
        if YES.fullmatch(heard.request):
            return asked.filled(confirmed=True)
        return Decline() if NO.fullmatch(heard.request) else None

    server.on_change = follow
    follow()
    name = "mcp_" + server.name.replace(" ", "_")
    return Skill(name, tools=actions, ability=f"use {in_words(server.name)}", hear=hear)


def _action(its_server: McpClient, its_tool: McpTool) -> type[Action]:
    class Use(_McpAction):
        __doc__ = its_tool.brief_description
        verb = its_tool.verb
        parameters = its_tool.brief_parameters
        server = its_server
        tool = its_tool

    return Use
