"""What a skill is."""

import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from common.messages import Effect


@dataclass(frozen=True)
class Situation:
    """All that an action knows of the world."""

    now: datetime  # in the household's zone
    device: str
    commit: bool  # without it, an action says what it would do and changes nothing
    db: sqlite3.Connection  # the ledger commits what is written to it, so an action never does


@dataclass(frozen=True)
class Result:
    say: str
    ok: bool = True
    effects: tuple[Effect, ...] = ()


class Action(BaseModel, ABC):
    """One thing that a skill does. Its fields are its arguments."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    verb: ClassVar[str]
    # One that changes nothing and may be run twice is not recorded, and works on a full disk.
    repeatable: ClassVar[bool] = False

    @abstractmethod
    async def run(self, situation: Situation) -> Result: ...


@dataclass(frozen=True)
class Skill:
    name: str
    # Given a normalised request, the action that it asks for; None lets the question pass on.
    match: Callable[[str], Action | None]


def sentences(*patterns: str) -> re.Pattern[str]:
    """Any one of `patterns`. Use `fullmatch`, so that no skill takes a question by a few words."""
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))
