"""Reading the manual, so that tests can hold it to the code."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [
    str(page.relative_to(ROOT))
    for pattern in ("*.md", "docs/**/*.md", "bench/*.md")
    for page in sorted(ROOT.glob(pattern))
]

_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return _FENCED.sub("", read(page))


def examples(page, language):
    return [code for named, code in _FENCED.findall(read(page)) if named == language]


def rows(page, heading):
    """The cells of each row, in the tables whose first column has that heading."""
    tables = re.findall(rf"^\| {heading} \|.*\n\|[-|]+\n((?:\|.*\n)+)", prose(page), re.MULTILINE)
    assert tables, f"{page} has no table that starts with the column {heading!r}"
    return [
        [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in "".join(tables).splitlines()
    ]


def spans(text):
    return re.findall(r"`([^`]+)`", text)


def assert_same(page, *, documented, real):
    faults = [
        *(f"{page} lacks {one}" for one in sorted(set(real) - set(documented))),
        *(f"{page} has {one}, but the code does not" for one in sorted({*documented} - {*real})),
    ]
    assert not faults, "\n".join(faults)
