"""The types that a skill is written with: `Skill`, `Action`, `Situation` and `Result`."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from common.cards import Card
from common.config.settings import Config
from common.messages.brain import Context, Delivery, Effect
from common.storage.home import Home
from services.brain.knowledge.locale import Locale

Note = Mapping[str, Any]  # of JSON values
Params = Mapping[str, str | float]  # of a URL's query
BoundedInt = Annotated[int, Field(gt=-(10**15), lt=10**15)]  # a larger one could not cross the bus


class Cannot(Exception):
    """An action cannot be done. The message is spoken, and what the action wrote is undone."""

    note: Note | None = None  # set by `asking.ask`; it comes back with the question's answer


@dataclass(frozen=True)
class Situation:
    """The inputs of a running action: the time, device, database, config and conversation."""

    now: datetime  # in the household's zone
    device: str
    commit: bool  # without it, an action says what it would do and changes nothing
    db: sqlite3.Connection  # the ledger commits what is written to it, so an action never does
    config: Config
    locale: Locale
    # Gets the JSON for a (service, url, params). A failure or a dry run raises `Cannot`.
    fetch: Callable[[str, str, Params], Awaitable[Any]]
    note: Note  # the last note that this skill left in this conversation
    last_answer: str
    delivery: Delivery
    abilities: Sequence[str]  # each enabled skill's `ability`
    question: str  # as it was typed or transcribed; empty for a card action
    subject: str  # the skill that gave the latest answer, if it left a note
    context: Context
    home: Home
    is_on_air: Callable[[str, bool], Awaitable[bool]]  # checks a station's (url, is_trusted)


@dataclass(frozen=True)
class SpokenRequest:
    """A request with its original words and its context, as `Skill.hear` receives it."""

    request: str  # normalised
    words: str  # as spoken, with capitals and commas, but without "please" and the like
    situation: Situation
    note: Note  # this skill's, if the latest answer was its own; otherwise empty


@dataclass(frozen=True)
class Result:
    """The outcome of an action: what to say, and any effects, note and card."""

    say: str
    ok: bool = True
    effects: tuple[Effect, ...] = ()
    note: Note | None = None
    card: Card | None = None
    # Text for the model to answer from. It is never spoken as it is, and no action may follow it.
    findings: str = ""
    is_house_state: bool = False  # the model may then report that a light is on
    ends_subject: bool = False  # a question that was waiting for its answer is dropped


class Action(BaseModel, ABC):
    """One thing that a skill does. The model sees its docstring, and its fields as arguments."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    verb: ClassVar[str]
    # A repeatable action writes nothing, so it skips the ledger and works on a full disk.
    repeatable: ClassVar[bool] = False
    # Repeatable but not read-only, so web text must not cause it.
    has_effects: ClassVar[bool] = False
    # When a call by the model needs confirmation. "as a question" is for harmless actions.
    asks_first: ClassVar[Literal["always", "in doubt", "as a question", "never"]] = "in doubt"

    @property
    def given(self) -> dict[str, Any]:
        """The arguments that differ from their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)

    @abstractmethod
    async def run(self, situation: Situation) -> Result: ...


class ExternalAction(Action):
    """An action that another program performs. It is tried at most once."""

    parameters: ClassVar[dict[str, Any]]  # the JSON schema of `arguments`
    arguments: dict[str, Any] = {}

    @property
    def given(self) -> dict[str, Any]:
        return self.arguments

    @property
    @abstractmethod
    def words(self) -> str:
        """The action in words, to follow "Shall I"."""

    @classmethod
    @abstractmethod
    def argument_error(cls, arguments: Mapping[str, Any]) -> str | None: ...

    @property
    @abstractmethod
    def is_approved(self) -> bool:
        """Whether `run` calls the program, with its own time limit, or only asks to confirm."""

    @property
    @abstractmethod
    def no_result_text(self) -> str:
        """What to say if the program's result never arrives."""


@dataclass(frozen=True, eq=False)  # so that it can be hashed, even with a list of tools
class Skill:
    """A named set of actions, with the functions that match requests to them."""

    name: str
    # Given a normalised request, the action that it asks for; None lets the question pass on.
    match: Callable[[str], Action | None] | None = None
    tools: Sequence[type[Action]] = ()  # the actions that the model may call
    ability: str = ""  # what follows "I can"
    # Tried last, and only if the latest answer was this skill's and left a note.
    follow_up: Callable[[str, Note], Action | None] | None = None
    is_on: Callable[[Config], bool] = lambda _: True
    literal: bool = False  # `match` gets the literal words, not the normalised ones
    keeps_subject: bool = False  # its answers leave the previous skill open to follow-ups
    hear: Callable[[SpokenRequest], Action | None] | None = None  # tried where `match` would be
    # Tried after every `follow_up`.
    last_resort: Callable[[SpokenRequest], Action | None] | None = None
    touches: Sequence[type[Action]] = ()  # card actions, which a page or script asks for by name
    owner_actions: Sequence[type[Action]] = ()  # those that only the owner may ask for
    joins: bool = False  # its requests may be combined with others in one sentence

    def tool_name(self, action: type[Action]) -> str:
        return f"{self.name}_{action.verb}"


@dataclass
class ToolCall:
    """A tool call as the model wrote it, before it is checked."""

    name: str = ""
    arguments: str = ""  # JSON
    id: str = ""


@dataclass(frozen=True)
class ActionCall:
    """An action that is ready to run, with the skill that it belongs to."""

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
