"""Exports lists as text or as CSV."""

import csv
import io
import re
from collections.abc import Sequence

from common.household.board import ItemList

# A spreadsheet would run these as a formula, or turn them into a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"(?i)[=+\-@＝＋－＠#']|[\d\s.,:/%$£€()e+-]+(?: ?[ap]m)?$|(?:true|false)$"
    r"|(?=.*\d)[\d /-]*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\d ,/-]*$"
)


def as_text(lists: Sequence[ItemList]) -> str:
    return "\n".join(
        f"{one.name}\n" + "".join(f"[{'x' if it.ticked else ' '}] {it.text}\n" for it in one.items)
        for one in lists
    )


def as_csv(lists: Sequence[ItemList]) -> str:
    """Returns CSV with a byte order mark, without which Excel does not read it as UTF-8."""
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(("list", "item", "ticked"))
    for one in lists:
        writer.writerows(
            (_cell(one.name), _cell(item.text), "yes" if item.ticked else "no")
            for item in one.items
        )
    return f"\N{BYTE ORDER MARK}{out.getvalue()}"


def _cell(text: str) -> str:
    return f"'{text}" if _NOT_TEXT.match(text) else text
