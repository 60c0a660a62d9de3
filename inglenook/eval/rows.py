"""Reads the rows of a CSV or JSONL file, however a spreadsheet or an editor has saved it."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common.runtime.errors import UserError, did_you_mean

MAX_BYTES = 5_000_000

_SEPARATORS = ",;\t|"
_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_WORKBOOK_SUFFIXES = {".xlsx", ".xls", ".ods", ".numbers"}
_HEADER_SEARCH_ROWS = 30


@dataclass(frozen=True)
class Columns:
    """The columns that a file may have, and the other headings accepted for each."""

    names: Mapping[str, Sequence[str]]  # each with the other headings that mean it
    needed: Sequence[str]  # a header has at least one of these

    def find(self, heading: str) -> str | None:
        plain = re.sub(r"^expect(?:ed|s)?_", "", _snake_case(heading))
        return next((name for name, more in self.names.items() if plain in (name, *more)), None)


@dataclass(frozen=True)
class TableRow:
    """One row of a file, which knows its position for error messages."""

    file: Path
    number: int  # as a spreadsheet or an editor shows it
    cells: dict[str, Any]  # by column, without the empty ones

    def error(self, what: str) -> UserError:
        return UserError(f"{self.file}, row {self.number}: {what}")

    @contextmanager
    def locate_errors(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            raise self.error(str(error)) from None


def read_text(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES:
        raise UserError(f"{file} is over {MAX_BYTES // 10**6} MB. Split it.")
    if damage := re.search("[\0\N{REPLACEMENT CHARACTER}]", text):
        line = text.count("\n", 0, damage.start()) + 1
        raise UserError(f"{file} is not UTF-8 text (line {line}). Save it again as UTF-8.")
    if text.startswith(r"{\rtf"):
        raise UserError(f"{file} is rich text. Save it again as plain text.")
    return text


def read_rows(file: Path, columns: Columns, warn: Callable[[str], None]) -> list[TableRow]:
    suffixes = {suffix.lower() for suffix in file.suffixes}
    if file.suffix.lower() in _WORKBOOK_SUFFIXES:
        raise UserError(f"{file} is a workbook. Save it as CSV UTF-8.")
    reader = _Reader(file, columns, warn)
    is_json = suffixes & _JSON_SUFFIXES and file.suffix.lower() not in (".csv", ".tsv")
    rows = (reader.json_rows if is_json else reader.csv_rows)(read_text(file))
    return [row for row in rows if row.cells]


class _Reader:
    def __init__(self, file: Path, columns: Columns, warn: Callable[[str], None]) -> None:
        self._file, self._columns, self._warn = file, columns, warn
        self._known: dict[str, str | None] = {}

    def json_rows(self, text: str) -> Iterator[TableRow]:
        for number, line in enumerate(text.split("\n"), start=1):
            if not line.strip() or line.lstrip().startswith(("#", "//")):
                continue
            row = TableRow(self._file, number, {})
            try:
                fields = json.loads(line.strip().removesuffix(","))
            except (ValueError, RecursionError) as error:
                raise row.error(
                    f"this is not JSON ({getattr(error, 'msg', 'it is too large')}). "
                    "Write one whole {...} on each line, with straight quotes."
                ) from None
            yield self._from_json(row, fields)

    def _from_json(self, row: TableRow, fields: object, *, is_inner: bool = False) -> TableRow:
        if not isinstance(fields, dict):
            raise row.error("write one {...} for each entry.")
        cells = {}
        for name, value in zip(self._column_names(row, list(fields)), fields.values(), strict=True):
            if name == "turns" and isinstance(value, list) and not is_inner:
                value = [self._from_json(row, one, is_inner=True) for one in value]
            if name and value is not None and value != [] and str(value).strip():
                cells[name] = value.strip() if isinstance(value, str) else value
        return TableRow(row.file, row.number, cells)

    def csv_rows(self, text: str) -> Iterator[TableRow]:
        separator, start = self._find_header(text)
        records = self._records(text, separator)
        header = next(cells for number, cells in records if number == start)
        names = self._column_names(TableRow(self._file, start, {}), header)
        for number, cells in records:
            row = TableRow(self._file, number, {})
            if [self._columns.find(cell) for cell in cells] == names:
                continue  # two files were joined
            for at, cell in enumerate(cells):
                if cell and not (at < len(header) and header[at]) and at > 0:
                    raise row.error(
                        f"{cell!r} is under no heading. "
                        f"Put quotes around a cell that holds {separator!r}."
                    )
            row.cells.update(pair for pair in zip(names, cells, strict=False) if all(pair))  # type: ignore[misc]
            yield row

    def _find_header(self, text: str) -> tuple[str, int]:
        """Returns the separator and the row number that give the most known headings."""
        found = []
        for separator in _SEPARATORS:
            with suppress(UserError):  # it is reported if this proves to be the separator
                for number, cells in self._records(text, separator, strict=False):
                    names = set(map(self._columns.find, cells)) - {None}
                    if names & set(self._columns.needed):
                        # With one column there is no separator, so any comma is part of a cell.
                        is_unused = len(cells) == 1 and separator not in text
                        found.append((len(names), -number, len(cells), is_unused, separator))
                    if number >= _HEADER_SEARCH_ROWS:
                        break
        if not found:
            raise UserError(
                f"{self._file} has no header. Put a row above the others that names the columns, "
                f"such as {', '.join(list(self._columns.names)[:4])}."
            )
        _, number, *_, separator = max(found)
        return separator, -number

    def _records(
        self, text: str, separator: str, *, strict: bool = True
    ) -> Iterator[tuple[int, list[str]]]:
        # A NUL line reveals an unclosed quote. csv's strict mode would refuse spaces after quotes.
        marked = f"{text}\n\0"
        reader = csv.reader(io.StringIO(marked), delimiter=separator, skipinitialspace=True)
        number, unclosed = 0, "a quote is never closed. Close it, or write it twice inside a cell."
        try:
            for number, cells in enumerate(reader, start=1):
                if cells == ["\0"]:
                    return
                if strict and any("\0" in cell for cell in cells):
                    raise TableRow(self._file, number, {}).error(unclosed)
                yield number, [cell.strip() for cell in cells]
        except csv.Error:
            raise TableRow(self._file, number + 1, {}).error(unclosed) from None

    def _column_names(self, row: TableRow, headings: Sequence[str]) -> list[str | None]:
        names = [self._column_name(row, heading) for heading in headings]
        for name in set(names) - {None, "note"}:
            if names.count(name) > 1:
                raise row.error(f"two columns both mean {name}. Keep one.")
        return names

    def _column_name(self, row: TableRow, heading: str) -> str | None:
        if heading not in self._known:
            self._known[heading] = name = self._columns.find(heading)
            if heading.strip() and not name:
                if near := did_you_mean(_snake_case(heading), self._columns.names, cutoff=0.75):
                    raise row.error(f"{heading!r} is not a column{near}. Correct it.")
                known = ", ".join(self._columns.names)
                self._warn(f"{self._file}: {heading!r} is ignored. The columns are {known}.")
        return self._known[heading]


def _snake_case(heading: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()))
