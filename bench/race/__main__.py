"""Times the home in INGLENOOK_HOME against Pipecat, in alternating rounds.

Every start is a cold one, and each round has questions of its own. If the config names a Whisper
model for all to use, Inglenook also runs with the one that it would choose.
"""

import argparse
import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import asdict
from functools import partial
from pathlib import Path

from bench.race import figures, questions
from bench.race.figures import TimedTurn
from bench.race.inglenook_system import start_inglenook
from bench.race.interrupting import interrupt
from bench.race.pipecat_system import FOLDER, ROLES, Pipecat
from bench.race.questions import RaceQuestion
from bench.race.system import RunningSystem
from bench.race.tablet import TurnTransport, ask
from bench.support import pull_models, report
from common.config.reader import load_config
from common.models import store
from common.storage.home import Home
from harness.speech import seconds_of

Start = Callable[[int], AbstractAsyncContextManager[RunningSystem[TurnTransport]]]

_OURS, _DEFAULTS, _TUNED = "Inglenook", "Pipecat, defaults", "Pipecat, tuned"
_OURS_AS_SHIPPED = "Inglenook, own Whisper"
_CROWDS = (2, 4)
_WAVES = 2  # after one that warms the contender up
_REST_S = 1.0


class Race:
    """Runs the rounds on each system, and collects their timings."""

    def __init__(self, contenders: Mapping[str, Start], log: Path) -> None:
        self.turns: list[TimedTurn] = []
        self.peaks_mb = dict.fromkeys(contenders, 0)
        self._contenders = contenders
        self._log = log
        log.write_text("")

    async def alone(self, number: int, asked: Sequence[RaceQuestion]) -> None:
        names = list(self._contenders)
        for name in names[number:] + names[:number]:
            async with self._contenders[name](1) as running:
                for at, question in enumerate(asked):
                    turn = ask(running.transports[0], question.pcm, after_s=_REST_S)
                    heard = await running.watch(turn)
                    self._keep(
                        TimedTurn(name, 1, question.text, question.for_skill, at == 0, heard)
                    )
                self.peaks_mb[name] = max(self.peaks_mb[name], running.peak_mb)

    async def together(self, name: str, devices: int, asked: Sequence[RaceQuestion]) -> None:
        """The devices all stop speaking at the same moment."""
        async with self._contenders[name](devices) as running:
            for wave in range(_WAVES + 1):
                batch = asked[wave * devices : (wave + 1) * devices]
                end_s = _REST_S + max(seconds_of(one.pcm) for one in batch)
                turns = [
                    ask(transport, one.pcm, after_s=end_s - seconds_of(one.pcm))
                    for transport, one in zip(running.transports, batch, strict=True)
                ]
                for one, heard in zip(batch, await asyncio.gather(*turns), strict=True):
                    self._keep(TimedTurn(name, devices, one.text, False, wave == 0, heard))

    def select(self, name: str, devices: int = 1, *, for_skill: bool = False) -> list[TimedTurn]:
        key = name, devices, for_skill
        return [one for one in self.turns if (one.contender, one.devices, one.for_skill) == key]

    def _keep(self, turn: TimedTurn) -> None:
        self.turns.append(turn)
        with self._log.open("a") as log:
            print(json.dumps(asdict(turn)), file=log)


async def run(options: argparse.Namespace) -> None:
    home = Home.from_env()
    config = load_config(home.config_file)
    models = {role: store.require(role, home, config) for role in ROLES}
    report(**{role: model.name for role, model in models.items()})
    contenders: dict[str, Start] = {_OURS: start_inglenook}
    if config.stt.model:
        contenders[_OURS_AS_SHIPPED] = partial(start_inglenook, own_whisper=True)
    if not options.no_pipecat:
        pipecat = Pipecat(FOLDER, home)
        pipecat.install()
        if not options.only_tuned:
            contenders[_DEFAULTS] = partial(pipecat.start, tuned=False)
        contenders[_TUNED] = partial(pipecat.start, tuned=True)
    rounds, spare = questions.record(models["tts_kokoro"])
    race = Race(contenders, options.out / "turns.jsonl")
    for number, asked in enumerate(rounds[: options.rounds]):
        await race.alone(number, asked)
    _report_alone(race, options.out / "waterfall.svg")
    async with start_inglenook(1, own_whisper=True) as running:
        silent_s, idle_s = zip(*await interrupt(running, spare), strict=True)
    report(tap_to_last_frame_ms=_ms(silent_s), tap_to_idle_ms=_ms(idle_s))
    for devices in () if options.no_crowd else _CROWDS:
        asked, spare = spare[: (_WAVES + 1) * devices], spare[(_WAVES + 1) * devices :]
        for name in (one for one in (_OURS, _TUNED) if one in contenders):
            await race.together(name, devices, asked)
            warm = [one for one in race.select(name, devices) if not one.is_first]
            report(contender=name, devices=devices, **figures.summary(warm))


def _report_alone(race: Race, waterfall: Path) -> None:
    rows = {}
    for name, peak_mb in race.peaks_mb.items():
        for kind, for_skill in (("open", False), ("skill", True)):
            turns = race.select(name, for_skill=for_skill)
            routes = sorted({str(one.heard.route) for one in turns})
            measured = figures.summary(turns) | {"stages_s": figures.stage_ends(turns)}
            report(contender=name, questions=kind, routes=routes, **measured)
            if name.startswith(_OURS) or not for_skill:
                rows[f"{name}, a skill" if for_skill else name] = turns
        firsts = [one.heard.wait_s or 0 for one in race.select(name) if one.is_first]
        report(contender=name, first_turns_ms=_ms(firsts), peak_mb=peak_mb)
    figures.draw_waterfall(rows, waterfall)


def _ms(seconds: Sequence[float]) -> list[int]:
    return [round(one * 1000) for one in seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=FOLDER)
    parser.add_argument("--rounds", type=int, choices=range(1, 4), default=questions.ROUNDS)
    parser.add_argument("--no-pipecat", action="store_true")
    parser.add_argument("--only-tuned", action="store_true", help="leave out Pipecat's defaults")
    parser.add_argument("--no-crowd", action="store_true", help="leave out 2 and 4 devices")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    pull_models(Home.from_env())
    asyncio.run(run(options))


if __name__ == "__main__":
    main()
