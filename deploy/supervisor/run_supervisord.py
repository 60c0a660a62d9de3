"""Runs supervisord, patched so that it survives a full disk.

Unpatched, it reports a failed log write by writing a traceback, and dies when that fails too.
"""

from contextlib import suppress
from typing import Any

from supervisor import loggers, supervisord

_emit = loggers.RotatingFileHandler.emit


def _emit_if_there_is_room(handler: Any, record: Any) -> None:
    with suppress(OSError, ValueError):  # ValueError follows a failed rotation
        _emit(handler, record)


if __name__ == "__main__":
    loggers.RotatingFileHandler.emit = _emit_if_there_is_room
    supervisord.main()
