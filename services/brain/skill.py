"""What a skill is."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field

from common.cards import Card
from common.config.settings import Config
from common.messages.brain import Context, Delivery, Effect
from common.storage.home import Home
from services.brain.knowledge.locale import Locale

Note = Mapping[str, Any]  # of JSON values
BoundedInt = Annotated[int, Field(gt=-(10**15), lt=10**15)]  # a larger one could not cross the bus


class Cannot(Exception):
    """An action cannot be done. The message is spoken, and what the action wrote is undone."""


class NeedsAnswer(Cannot):
    """A question that must be answered first. The note comes back with the answer."""

    def __init__(self, question: str, note: Note) -> None:
        super().__init__(question)
        self.note = note


class Fetch(Protocol):
    async def __call__(self, service: str, url: str, params: Mapping[str, str | float]) -> Any:
        """The JSON at `url`. A fault raises `Cannot`, naming `service`, and so does a dry run."""


class CheckStation(Protocol):
    async def __call__(self, url: str, *, trusted: bool) -> bool:
        """Whether a station sends sound. A dry run raises `Cannot`."""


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
    question: str  # as it was typed or transcribed; empty for a touch
    subject: str  # the skill that gave the latest answer, if it left a note
    context: Context
    home: Home
    is_on_air: CheckStation


@dataclass(frozen=True)
class SpokenRequest:
    """A request, for a skill that needs more than its normal form to tell whether it owns it."""

    request: str  # normalised
    words: str  # as they were said, with capitals and commas, less the courtesies
    situation: Situation
    note: Note  # this skill's, if the latest answer was its own; otherwise empty


@dataclass(frozen=True)
class Result:
    say: str
    ok: bool = True
    effects: tuple[Effect, ...] = ()
    note: Note | None = None
    card: Card | None = None
    # Text for the model to answer from. It is never spoken as it is, and no action may follow it.
    findings: str = ""
    is_house_state: bool = False  # the findings may truly say that a light is on
    ends_subject: bool = False  # a question that was waiting for its answer is dropped


class Action(BaseModel, ABC):
    """One thing that a skill does. The model sees its docstring, and its fields as arguments."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    verb: ClassVar[str]
    # One that changes nothing and may be run twice is not recorded, and works on a full disk.
    repeatable: ClassVar[bool] = False
    has_effects: ClassVar[bool] = False  # though it is repeatable, so no outside text may cause it
    # When the model's call of it waits for a yes. "As a question" is for one that does no harm.
    asks_first: ClassVar[Literal["always", "in doubt", "as a question", "never"]] = "in doubt"

    @property
    def given(self) -> dict[str, Any]:
        """Its arguments, less those that have their default."""
        return self.model_dump(mode="json", exclude_defaults=True)

    @abstractmethod
    async def run(self, situation: Situation) -> Result: ...


class ExternalAction(Action):
    """One that another program does. No transaction covers it, so it is tried at most once."""

    parameters: ClassVar[dict[str, Any]]  # the JSON schema of `arguments`
    arguments: dict[str, Any] = {}

    @property
    def given(self) -> dict[str, Any]:
        return self.arguments

    @property
    @abstractmethod
    def words(self) -> str:
        """What follows "Shall I"."""

    @classmethod
    @abstractmethod
    def argument_error(cls, arguments: Mapping[str, Any]) -> str | None: ...

    @property
    @abstractmethod
    def is_approved(self) -> bool:
        """If not, it only asks a question. If so, it keeps its own deadline."""

    @property
    @abstractmethod
    def no_result_text(self) -> str:
        """What is said if its result is lost."""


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
    keeps_subject: bool = False  # it is about the conversation, and does not change the subject
    hear: Callable[[SpokenRequest], Action | None] | None = None  # tried where `match` would be
    # Tried after every `follow_up`.
    last_resort: Callable[[SpokenRequest], Action | None] | None = None
    touches: Sequence[type[Action]] = ()  # the actions that a page or a script may ask for by name
    owner_actions: Sequence[type[Action]] = ()  # those that only the owner may
    joins: bool = False  # its order may share a breath with another's

    def tool_name(self, action: type[Action]) -> str:
        return f"{self.name}_{action.verb}"


@dataclass
class ToolCall:
    """As the model wrote it."""

    name: str = ""
    arguments: str = ""  # JSON
    id: str = ""


@dataclass(frozen=True)
class ActionCall:
    skill: Skill
    action: Action
    written: ToolCall | None = None
    needs_confirmation: bool = False

    @property
    def tool(self) -> str:
        return self.skill.tool_name(type(self.action))

    @property
    def name(self) -> str:
        return f"{self.skill.name}.{self.action.verb}"
