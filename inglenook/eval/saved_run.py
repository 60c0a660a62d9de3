"""Defines the saved form of a run: what was asked and what came back, with no scores."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from common.protocol import ActionSummary
from common.runtime.errors import UserError
from common.storage.files import write_atomically
from inglenook.eval.cases import Case, Step

FORMAT = 1
FILE = "run.json"
SOUNDS = "sounds"

SoundName = Annotated[str, Field(pattern=r"^(?:[a-z0-9-]+\.mp3)?$")]
TurnKey = tuple[str, int, str]


class Observation(BaseModel):
    """What the assistant heard, did and said in one turn."""

    outcome: str
    problem: str = ""
    heard: str = ""  # of a question that was asked aloud
    was_aloud: bool = False
    route: str | None = None
    deed: ActionSummary | None = None
    changed: bool = False  # a timer, a list or anything else that is stored
    text: str = ""
    spoken: str = ""  # as the voice was given it
    heard_back: str = ""  # what speech to text makes of the answer's sound
    voice: str | None = None
    first_sound_ms: int | None = None
    question_sound: SoundName = ""
    answer_sound: SoundName = ""
    verdict: str | None = None  # the judge's own words


class SavedTurn(BaseModel):
    """One step of a case, and what was observed."""

    case: str
    number: int  # within its case, from 1
    group: str = ""
    labelled_by: str = ""
    step: Step
    seen: Observation

    @property
    def key(self) -> TurnKey:
        """Identifies the same turn in another run."""
        return _key(self.case, self.number, self.step)


class SavedRun(BaseModel):
    """The contents of `run.json`."""

    format: Literal[1] = 1
    started: str
    settings: dict[str, str]  # those that bear on the answers, and no secret
    judge: str = ""
    turns: Annotated[list[SavedTurn], Field(min_length=1)]

    def save(self, file: Path) -> None:
        write_atomically(file, self.model_dump_json(indent=1), durable=True)

    def with_expectations(self, steps: dict[TurnKey, Step]) -> "SavedRun":
        """Returns a copy with only the turns in `steps`, and with those steps' expectations."""
        kept = [turn for turn in self.turns if turn.key in steps]
        turns = [turn.model_copy(update={"step": steps[turn.key]}) for turn in kept]
        return self.model_copy(update={"turns": turns})

    def with_history(self) -> Iterator[tuple[SavedTurn, Sequence[SavedTurn]]]:
        for at, turn in enumerate(self.turns):
            before = self.turns[max(at - turn.number + 1, 0) : at]
            yield turn, [one for one in before if one.case == turn.case]


def steps_of(cases: Sequence[Case]) -> dict[TurnKey, Step]:
    return {
        _key(case.id, number, step): step
        for case in cases
        for number, step in enumerate(case.turns, start=1)
    }


def file_of(path: Path) -> Path:
    """Returns the run's file, given its folder, another file in that folder, or a copy."""
    if path.name in ("report.html", "scores.json"):
        return path.with_name(FILE)
    return path if path.is_file() else path / FILE


def load_run(path: Path) -> SavedRun:
    file = file_of(path)
    try:
        return SavedRun.model_validate_json(file.read_bytes())
    except FileNotFoundError:
        raise UserError(f"{path} is not a saved run. Give a folder that `eval` wrote.") from None
    except ValidationError:
        raise UserError(
            f"{file} is damaged, is from a newer Inglenook, or is not a saved run."
        ) from None


def _key(case: str, number: int, step: Step) -> TurnKey:
    return case.casefold(), number, step.question
