"""Describes the skills' actions as tools, and picks the few that suit a request."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from inspect import cleandoc
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from common.config.settings import Config
from services.brain.guards.claims import is_an_order, needs_a_tool
from services.brain.language.normalise import normalise
from services.brain.language.wording import in_words
from services.brain.skill import Action, ActionCall, ExternalAction, Skill, ToolCall
from services.brain.understanding.intents import SMART_HOME, TALK, IntentClassifier

MAX_OFFERED = 4
SEARCH = "web_search"

_LEAST_SCORE, _LIKELY_SCORE, _SURE_SCORE, _PLAINLY_TALK = 0.15, 0.25, 0.4, 0.8
_LEAD_OVER_TALK = 0.1
_FOR_A_SEARCH = re.compile(
    r"^(?:search|google)\b|\blook (?:it |that |this )?up\b(?! (?:at|to|in)\b)|\bthe latest\b"
    r"|\b(?:check|find|look|search)\b.* (?:online|the (?:web|internet))\b|\bnews(?: about| on|$)"
)
_QUESTION = re.compile(r"(?:wh[a-z]+|how|is|are|was|were|do|does|did|has|have)\b(?! not)")
_LEAST_SCORES = {"safety_help": 0.35}  # its answer alarms, and it never asks first
_RIVAL_SHARE = 0.6  # of the best score
_SOMEWHAT_ALIKE, _ALIKE = 0.3, 0.55  # cosines, for a tool that has only its description


class Relevance(IntEnum):
    """How well a tool matches a request."""

    POSSIBLE = 0
    LIKELY = 1  # the best match, and clearly ahead of small talk
    SURE = 2


@dataclass(frozen=True)
class Tool:
    """An action as it is offered to the model."""

    skill: Skill
    action: type[Action]
    relevance: Relevance = Relevance.POSSIBLE  # to the current request

    @property
    def name(self) -> str:
        return self.skill.tool_name(self.action)

    @property
    def description(self) -> str:
        return cleandoc(self.action.__doc__ or self.name)

    @property
    def parameters(self) -> dict[str, Any]:
        action = self.action
        return action.parameters if issubclass(action, ExternalAction) else _parameters(action)

    @property
    def is_read_only(self) -> bool:
        return self.action.repeatable and not (self.skill.keeps_subject or self.action.has_effects)

    @property
    def schema(self) -> dict[str, Any]:
        parts = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": parts}


class Toolbox:
    """All the enabled tools, ranked for a request by the intent classifier."""

    def __init__(
        self, skills: Sequence[Skill], config: Config, intents: IntentClassifier | None
    ) -> None:
        """With no `intents`, no tool is ever offered."""
        self._intents = intents
        # A disabled skill with a `match` keeps its tools, which say how to turn it on.
        self.tools = {
            skill.tool_name(action): Tool(skill, action)
            for skill in skills
            if skill.match or skill.is_on(config)
            for action in skill.tools
        }

    def relevant_to(self, request: str) -> list[Tool]:
        """Returns the tools to offer, likeliest first. A general question gets none."""
        if not self._intents:
            return []
        scores = self._intents.scores(request)
        if SEARCH in self.tools and _FOR_A_SEARCH.search(normalise(request)):
            scores[SEARCH] = 1  # the classifier would go by the topic instead
        best = max(scores, key=scores.__getitem__)
        is_question = bool(_QUESTION.match(normalise(request)))
        if is_question and scores[best] < scores[TALK] + _LEAD_OVER_TALK:
            best = TALK
        own = self._by_examples(scores, best, not (is_question or needs_a_tool(request)))
        is_ours = best in self.tools and bool(own)
        if best == SMART_HOME or (not is_ours and is_an_order(request)):
            least = -1.0
        else:
            least = _ALIKE if is_ours or scores[TALK] > _PLAINLY_TALK else _SOMEWHAT_ALIKE
        others = [tool for name, tool in self.tools.items() if name not in scores]
        near = _by_description(self._intents, request, others, least)
        return [*own[:1], *near, *own[1:]][:MAX_OFFERED]

    def _by_examples(self, scores: dict[str, float], best: str, is_remark: bool) -> list[Tool]:
        # Questions about current facts look like any others, so the model may choose to search.
        names = list(scores) if best in self.tools else [SEARCH]
        if best == TALK and is_remark:  # and a loose order looks much like a remark
            names = [name for name in scores if name not in _LEAST_SCORES]
        least = max(_LEAST_SCORE, _RIVAL_SHARE * scores[best])
        return [
            replace(self.tools[name], relevance=_relevance(scores, name, best))
            for name in sorted(names, key=lambda one: -scores[one])
            if name in self.tools and scores[name] >= max(least, _LEAST_SCORES.get(name, 0))
        ]


def _relevance(scores: dict[str, float], name: str, best: str) -> Relevance:
    if name != best or scores[best] < max(_LIKELY_SCORE, scores[TALK] + _LEAD_OVER_TALK):
        return Relevance.POSSIBLE
    return Relevance.SURE if scores[best] >= _SURE_SCORE else Relevance.LIKELY


def _by_description(
    intents: IntentClassifier, request: str, tools: list[Tool], least: float
) -> list[Tool]:
    texts = [f"{in_words(tool.action.verb)}: {tool.description}" for tool in tools]
    pairs = zip(intents.likeness(request, texts), tools, strict=True) if tools else ()
    return [
        replace(tool, relevance=Relevance.SURE) if least < 0 or cosine >= _ALIKE else tool
        for cosine, tool in sorted(pairs, key=lambda pair: -pair[0])
        if cosine >= least
    ]


def as_tool_call(call: ActionCall) -> ToolCall:
    """Returns the call as the model would have written it."""
    return ToolCall(call.tool, json.dumps(call.action.given), "call00000")


class _CompactSchema(GenerateJsonSchema):
    """Leaves out titles, bounds and defaults, since each token takes time to read."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def update_with_validations(self, *_: object, **__: object) -> None:
        """Bounds are left to validation: llama.cpp refuses a grammar with a long `maxLength`."""

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])


@cache
def _parameters(action: type[Action]) -> dict[str, Any]:
    full = action.model_json_schema(schema_generator=_CompactSchema)
    return {key: full[key] for key in ("type", "properties", "required", "$defs") if key in full}
