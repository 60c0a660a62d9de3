"""What a skill is."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict

from common.cards import Card
from common.config import Config
from common.messages import Delivery, Effect
from services.brain.locale import Locale

Note = Mapping[str, Any]  # of JSON values


class Cannot(Exception):
    """An action cannot be done. The message is spoken, and what the action wrote is undone."""


class Fetch(Protocol):
    async def __call__(self, service: str, url: str, params: Mapping[str, str | float]) -> Any:
        """The JSON at `url`. A fault raises `Cannot`, naming `service`, and so does a dry run."""


@dataclass(frozen=True)
class Situation:
    """All that an action knows of the world."""

    now: datetime  # in the household's zone
    device: str
    commit: bool  # without it, an action says what it would do and changes nothing
    db: sqlite3.Connection  # the ledger commits what is written to it, so an action never does
    config: Config
    locale: Locale
    fetch: Fetch
    note: Note  # the last that this skill left in this conversation
    last_answer: str
    delivery: Delivery
    abilities: Sequence[str]  # of the skills that are on


@dataclass(frozen=True)
class Result:
    say: str
    ok: bool = True
    effects: tuple[Effect, ...] = ()
    note: Note | None = None
    card: Card | None = None
    # Text for the model to answer from. It is never spoken as it is, and no action may follow it.
    findings: str = ""

    @property
    def final(self) -> bool:
        return not self.findings


class Action(BaseModel, ABC):
    """One thing that a skill does. The model sees its docstring, and its fields as arguments."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    verb: ClassVar[str]
    # One that changes nothing and may be run twice is not recorded, and works on a full disk.
    repeatable: ClassVar[bool] = False

    @abstractmethod
    async def run(self, situation: Situation) -> Result: ...


@dataclass(frozen=True)
class Skill:
    name: str
    # Given a normalised request, the action that it asks for; None lets the question pass on.
    match: Callable[[str], Action | None] | None = None
    tools: Sequence[type[Action]] = ()  # the actions that the model may call
    ability: str = ""  # what follows "I can"
    # Tried last, and only if the latest answer was this skill's and left a note.
    follow_up: Callable[[str, Note], Action | None] | None = None
    is_on: Callable[[Config], bool] = lambda _: True
    literal: bool = False  # it is given the very words, and not their normal form
    aside: bool = False  # it is about the conversation, and does not change the subject


@dataclass(frozen=True)
class Call:
    skill: Skill
    action: Action

    @property
    def name(self) -> str:
        return f"{self.skill.name}.{self.action.verb}"
