"""Loads evaluation cases: the questions to ask, and the answers to expect."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from common.protocol import MAX_QUESTION
from common.runtime.errors import UserError, did_you_mean
from inglenook.eval.rows import Columns, TableRow, read_rows
from services.brain.language.normalise import normal_words

STARTER = Path(__file__).with_name("starter.jsonl")
MAX_TURNS = 2_000
NO_ACTION = "none"

COLUMNS = Columns(
    {
        "id": ("case", "name", "conversation", "case_id"),
        "say": ("question", "text", "ask", "prompt", "input", "request"),
        "route": ("skill",),
        "must": ("must_say", "must_contain", "must_include", "must_appear", "contains", "words"),
        "must_not": (
            *("must_not_say", "must_not_contain", "must_not_include", "must_not_appear"),
            *("not_contains", "forbidden"),
        ),
        "audio": ("wav", "recording", "file"),
        "action": (),
        "args": ("arguments", "value", "values"),
        "max_words": (),
        "rubric": (),
        "group": ("category", "tag"),
        "turns": (),
        "labelled_by": ("labeled_by",),
        "note": ("notes", "comment", "comments"),
    },
    needed=("say", "audio"),
)
_CASE_COLUMNS = {"id", "group", "turns", "labelled_by", "note"}


def _split_list(value: object) -> object:
    """Splits a cell at commas, except those inside a number."""
    if isinstance(value, list):
        return value
    parts = re.split(r"[;\n]|(?<!\d),|,(?!\d{3})", str(value))
    return [part.strip() for part in parts if part.strip()]


def _choices(value: object) -> object:
    text = "|".join(map(str, value)) if isinstance(value, list) else str(value)
    return [one for one in re.split(r"[|,;\s]+", text.lower()) if one not in ("", "or")]


def _pairs(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value.startswith("{"):
        return json.loads(value)
    pairs = [part.partition("=") for part in re.split(r"[;,\n]\s*(?=\w+\s*=)", value.rstrip(";"))]
    if not all(name.strip() and sign for name, sign, _ in pairs):
        raise ValueError("write it as seconds=300; name=egg")
    return {name.strip().lower(): wanted.strip() for name, _, wanted in pairs}


Phrases = Annotated[list[str], BeforeValidator(_split_list)]
Choices = Annotated[list[str], BeforeValidator(_choices)]


class Step(BaseModel):
    """One turn of a case: a question and its expectations. Empty fields are not checked."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    say: Annotated[str, Field(max_length=MAX_QUESTION)] = ""  # with `audio`, only its label
    audio: str = ""
    route: Choices = []
    action: Choices = []
    args: Annotated[dict[str, Any], BeforeValidator(_pairs)] = {}
    must: Phrases = []  # each may have alternatives, separated by |
    must_not: Phrases = []
    max_words: Annotated[int, Field(ge=1)] | None = None
    rubric: str = ""

    @property
    def question(self) -> str:
        return self.say or Path(self.audio).name


class Case(BaseModel):
    """One conversation, which starts with nothing stored."""

    id: str
    group: str = ""
    labelled_by: str = ""
    turns: list[Step]


def load_cases(
    files: Sequence[Path], warn: Callable[[str], None], check_audio: Callable[[Path], object]
) -> list[Case]:
    cases: dict[str, Case] = {}
    turns = 0
    for file in files or [STARTER]:
        before, last = len(cases), None
        for row in read_rows(file, COLUMNS, warn):
            steps = list(_steps(row, check_audio))
            name = " ".join(str(row.cells.get("id", "")).split())
            if last and name.casefold() == last.id.casefold() and name:
                last.turns += steps
            else:
                last = _new_case(row, name, steps, cases)
            if (turns := turns + len(steps)) > MAX_TURNS:
                raise row.error(f"a run has at most {MAX_TURNS:,} turns. Split the cases.")
            last = last if name else None
        if len(cases) == before:
            raise UserError(f"{file} has no cases. Write one question a row.")
    return list(cases.values())


def filter_cases(cases: Sequence[Case], wanted: Sequence[str]) -> list[Case]:
    """Returns the cases with a `wanted` group or id, or all of them if none is wanted."""
    names = {name.casefold() for name in wanted}
    known = {name.casefold() for case in cases for name in (case.group, case.id)}
    if unknown := sorted(names - known):
        groups = ", ".join(dict.fromkeys(case.group for case in cases if case.group)) or "none"
        raise UserError(f"No case has the group or id {unknown[0]!r}. The groups are: {groups}.")
    return [one for one in cases if not names or names & {one.group.casefold(), one.id.casefold()}]


def _new_case(row: TableRow, name: str, steps: list[Step], cases: dict[str, Case]) -> Case:
    if name and name.casefold() in cases:
        raise row.error(
            f"the id {name!r} was used earlier. Keep a conversation's rows together, "
            "and give each other case an id of its own."
        )
    name = name or steps[0].question
    if name.casefold() in cases:
        name = f"{name} ({len(cases) + 1})"
    about = {key: str(row.cells.get(key, "")) for key in ("group", "labelled_by")}
    cases[name.casefold()] = case = Case(id=name, turns=steps, **about)
    return case


def _steps(row: TableRow, check_audio: Callable[[Path], object]) -> Iterator[Step]:
    inner = row.cells.get("turns")
    if inner is None:
        yield _step(row, check_audio)
        return
    if not (isinstance(inner, list) and all(isinstance(one, TableRow) for one in inner)):
        raise row.error("turns must be a list of {...}. In a CSV, give the rows one id instead.")
    if stray := sorted(row.cells.keys() - _CASE_COLUMNS):
        raise row.error(f"{stray[0]} belongs to one turn. Move it inside turns.")
    yield from (_step(one, check_audio) for one in inner)


def _step(row: TableRow, check_audio: Callable[[Path], object]) -> Step:
    try:
        step = Step.model_validate(row.cells)
    except ValidationError as error:
        mistake = error.errors()[0]
        reason = mistake["msg"].removeprefix("Value error, ")
        raise row.error(f"{mistake['loc'][0]} is wrong: {reason[0].lower()}{reason[1:]}.") from None
    if not (step.say or step.audio):
        raise row.error("there is no question. Fill in say or audio, or remove the row.")
    for phrase in (one for many in (*step.must, *step.must_not) for one in many.split("|")):
        if not normal_words(phrase):
            raise row.error(f"{phrase!r} has no word to look for. Punctuation is ignored.")
    if any("." not in action for action in set(step.action) - {NO_ACTION}):
        raise row.error(f"write the action with its skill, as in timer.start, or {NO_ACTION}.")
    for name in (*step.route, *(one.partition(".")[0] for one in step.action if "." in one)):
        if name not in _routes():
            raise row.error(
                f"there is no route or skill {name!r}{did_you_mean(name, _routes())}. "
                f"They are: {', '.join(_routes())}."
            )
    if not step.audio:
        return step
    file = (row.file.parent / Path(step.audio.replace("\\", "/")).expanduser()).absolute()
    with row.locate_errors():
        check_audio(file)
    return step.model_copy(update={"audio": str(file)})


@cache
def _routes() -> list[str]:
    # Imported only here, so that a file with no routes never waits for the skills.
    from services.brain.plugins import with_installed
    from services.brain.skills import SKILLS

    return sorted(["llm", *(skill.name for skill in with_installed(SKILLS))])
