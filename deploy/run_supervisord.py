"""supervisord itself, made to outlive a full disk.

It reports a log line that it cannot write by writing a traceback, and dies when that fails too.
"""

from contextlib import suppress
from typing import Any

from supervisor import loggers, supervisord

_emit = loggers.RotatingFileHandler.emit


def _emit_if_there_is_room(handler: Any, record: Any) -> None:
    with suppress(OSError, ValueError):  # the second is from a file that failed as it was rotated
        _emit(handler, record)


if __name__ == "__main__":
    loggers.RotatingFileHandler.emit = _emit_if_there_is_room
    supervisord.main()
