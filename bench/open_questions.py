"""Starts the home in INGLENOOK_HOME, and asks it open questions aloud.

    python -m bench.open_questions [alone] [together] [busy] [killed]

The first question comes as soon as `up` returns. It exits non-zero if any went unanswered, or ran
an action.
"""

import argparse
import asyncio
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bench.race import figures, questions
from bench.race.figures import TimedTurn
from bench.race.inglenook_system import InglenookTransport, start_inglenook
from bench.race.questions import RaceQuestion
from bench.race.system import RunningSystem
from bench.race.tablet import ask
from bench.support import pull_models, report
from common.config.reader import load_config
from common.models import store
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from harness.speech import seconds_of

_PARTS = ("alone", "together", "busy", "killed")
_DEVICES, _WAVES, _BESIDE_BUSY, _KILLS = 3, 3, 4, 5
_REST_S = 1.0


class OpenQuestionTrials:
    """The trials, one method each, on one running home."""

    def __init__(
        self, running: RunningSystem[InglenookTransport], spare: Iterator[RaceQuestion]
    ) -> None:
        self.is_whole = True
        self._running = running
        self._spare = spare

    async def alone(self, asked: Sequence[RaceQuestion]) -> None:
        turns = [await self._ask(one, after_s=_REST_S if at else 0) for at, one in enumerate(asked)]
        for kind, for_skill in (("open", False), ("skill", True)):
            same = [one for one in turns if one.for_skill == for_skill]
            report(part=kind, **figures.summary(same), stages_s=figures.stage_ends(same))
        report(first_turn_s=turns[0].heard.wait_s, peak_mb=self._running.peak_mb)

    async def together(self) -> None:
        """The devices all stop speaking at the same moment."""
        turns: list[TimedTurn] = []
        for _ in range(_WAVES):
            asked = [next(self._spare) for _ in range(_DEVICES)]
            end_s = _REST_S + max(seconds_of(one.pcm) for one in asked)
            turns += await asyncio.gather(
                *(self._ask(one, at, end_s - seconds_of(one.pcm)) for at, one in enumerate(asked))
            )
        report(part="together", **figures.summary(turns), peak_mb=self._running.peak_mb)

    async def busy(self) -> None:
        loop = [sys.executable, "-c", "while True: pass"]
        others = [await asyncio.create_subprocess_exec(*loop) for _ in range(2)]
        try:
            turns = [await self._ask(next(self._spare)) for _ in range(_BESIDE_BUSY)]
        finally:
            for one in others:
                one.kill()
                await one.wait()
        report(part="busy", **figures.summary(turns))

    async def killed(self) -> None:
        """The server is killed at an answer's first sound, and its next piece is waited for."""
        transport, delays = self._running.transports[0], []
        for _ in range(_KILLS):
            transport.pieces = []
            asking = asyncio.create_task(self._ask(next(self._spare)))
            while not (transport.pieces or asking.done()):  # noqa: ASYNC110 - it is only a list
                await asyncio.sleep(0.01)
            if process := ProcessRecord.read(Home.from_env(), "llm").process():
                process.kill()
            killed_at = time.monotonic()
            await asking
            # The piece after the longest wait is the first that the new server wrote.
            times = [killed_at, *(at for at, _ in transport.pieces if at > killed_at)]
            waits = list(pairwise(times))
            delays.append(round(max(waits, key=lambda one: one[1] - one[0])[1] - killed_at, 1))
        report(part="killed", went_on_after_s=delays)

    async def _ask(
        self, question: RaceQuestion, device: int = 0, after_s: float = _REST_S
    ) -> TimedTurn:
        transport = self._running.transports[device]
        heard = await self._running.watch(ask(transport, question.pcm, after_s=after_s))
        is_open = heard.route == "llm" and not transport.action
        is_right = (
            heard.wait_s is not None and transport.was_answered and is_open != question.for_skill
        )
        self.is_whole &= is_right
        report(
            right=is_right,
            question=question.text,
            wait_s=heard.wait_s and round(heard.wait_s, 2),
            gap_s=round(heard.longest_gap_s, 2),
            answer=" | ".join(text for _, text in transport.pieces),
        )
        return TimedTurn("Inglenook", 1, question.text, question.for_skill, False, heard)


async def run(parts: Sequence[str], rounds: int) -> bool:
    home = Home.from_env()
    config = load_config(home.config_file)
    report(**{role: store.require(role, home, config).name for role in ("stt", "llm")})
    asked, spare = questions.record(store.require("tts_kokoro", home, config))
    async with start_inglenook(_DEVICES) as running:
        trial = OpenQuestionTrials(running, iter(spare))
        if "alone" in parts:
            await trial.alone([one for batch in asked[:rounds] for one in batch])
        for part in (one for one in _PARTS[1:] if one in parts):
            await getattr(trial, part)()
    return trial.is_whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="by default, all")
    parser.add_argument("--rounds", type=int, default=questions.ROUNDS, help="of ten questions")
    options = parser.parse_args()
    pull_models(Home.from_env())
    sys.exit(0 if asyncio.run(run(options.parts or _PARTS, options.rounds)) else 1)


if __name__ == "__main__":
    main()
