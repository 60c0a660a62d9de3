"""Prints results on stdout, as text or JSON lines, and all other messages on stderr."""

import itertools
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated

import rich.progress
import typer
from rich.console import Console

_as_json = False


def _choose_json(chosen: bool) -> None:
    global _as_json
    _as_json = _as_json or chosen


Json = Annotated[
    bool, typer.Option("--json", callback=_choose_json, help="Print one JSON object a line.")
]


def result(fields: Mapping[str, object], text: str) -> None:
    print(json.dumps(fields) if _as_json else _printable(text), flush=True)


def results(records: Sequence[Mapping[str, object]], text: str) -> None:
    """Prints several JSON lines, or one text."""
    print("\n".join(map(json.dumps, records)) if _as_json else _printable(text), flush=True)


def note(text: str) -> None:
    """Prints a warning or a progress message on stderr."""
    print(_printable(text), file=sys.stderr, flush=True)


def table(rows: Sequence[Mapping[str, object]]) -> str:
    """Formats columns without cutting or wrapping, so that rows can be searched and copied."""
    cells = [[name.upper() for name in rows[0]]]
    cells += [["-" if value is None else str(value) for value in row.values()] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


@contextmanager
def progress(name: str, size: int) -> Iterator[Callable[[int], None]]:
    """Shows one download. With `note`, this makes the module a `Reporter` for the `Fetcher`."""
    with _bars(rich.progress.DownloadColumn()) as bars:
        task = bars.add_task(_printable(name), total=size)
        yield lambda done: bars.update(task, completed=done)


@contextmanager
def progress_bar(name: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields a function that advances the bar. With no terminal, it prints every tenth."""
    with _bars(rich.progress.MofNCompleteColumn()) as bars:
        task, done = bars.add_task(_printable(name), total=total), itertools.count(1)

        def advance() -> None:
            bars.update(task, completed=(now := next(done)))
            if bars.disable and 10 * now // total > 10 * (now - 1) // total:
                note(f"{name}: {now} of {total}")

        yield advance


def _bars(amount: rich.progress.ProgressColumn) -> rich.progress.Progress:
    label = rich.progress.TextColumn("{task.description}", markup=False)
    columns = (label, rich.progress.BarColumn(), amount, rich.progress.TimeRemainingColumn())
    stderr = Console(stderr=True)
    return rich.progress.Progress(
        *columns, console=stderr, transient=True, disable=not stderr.is_terminal
    )


def _printable(text: str) -> str:
    """Replaces control characters, which could otherwise drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
