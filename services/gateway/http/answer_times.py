"""How long the latest answers took. It reads the log, so that it outlasts a restart."""

from collections import deque
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from common.storage.home import Home

MOST_ANSWERS = 100


class _Ended(BaseModel):
    time: str
    route: str
    outcome: str
    timings: dict[str, int]


def answer_times(home: Home) -> list[dict[str, object]]:
    lines: deque[bytes] = deque(maxlen=4 * MOST_ANSWERS)  # some turns were not answered
    for name in ("gateway.log.1", "gateway.log"):
        with suppress(FileNotFoundError), (home.logs / name).open("rb") as log:
            lines.extend(line for line in log if b'"message": "turn ended"' in line)
    answers: list[dict[str, object]] = []
    for line in lines:
        with suppress(ValidationError):  # it had no route, or was torn by a crash
            turn = _Ended.model_validate_json(line)
            if turn.outcome != "failed" and (ms := turn.timings.get("first_audio_ms")) is not None:
                answers.append({"time": turn.time, "route": turn.route, "ms": ms})
    return answers[-MOST_ANSWERS:]
