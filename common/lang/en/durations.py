"""Writes a length of time in words."""

_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))


def duration_parts(seconds: int) -> list[tuple[int, str]]:
    parts = []
    for unit, size in _UNITS:
        count, seconds = divmod(seconds, size)
        parts += [(count, unit)] if count else []
    return parts or [(0, "second")]


def duration_words(seconds: float, most_parts: int = len(_UNITS)) -> str:
    parts = duration_parts(round(seconds))[:most_parts]
    *first, last = (f"{count:,} {unit}{'' if count == 1 else 's'}" for count, unit in parts)
    return f"{', '.join(first)} and {last}" if first else last
