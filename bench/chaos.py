"""Starts the home in INGLENOOK_HOME, and kills, freezes or cuts off some part of it in each turn.

    python -m bench.chaos [--faults 200] [--seed 1] [--no-retries] [--only | --hitting SERVICE...]
    python -m bench.chaos --actions [--faults 200] [--seed 1]

It prints a line for each turn and then the figures, and exits non-zero if any turn was lost. With
`--actions`, each turn stores something, and the kill falls around its commit.
"""

import argparse
import asyncio
import itertools
import os
import statistics
import sys
from collections import Counter
from collections.abc import Iterable

from bench import actions
from bench.support import report, running
from common.config.reader import load_config
from common.storage.home import Home
from harness.chaos import callers, turns
from harness.chaos.faults import PHASES, Fault, Injection, Phase, plan
from harness.chaos.trial import TrialResult
from harness.stack import Stack

_FAULTS_A_CONTROL = 8
_KILLS_A_CONTROL = 2

# The phases in which a turn is waiting for each service, or soon will be.
_AT_WORK: dict[str, tuple[Phase, ...]] = {
    "vad": ("listening",),
    "stt": ("listening", "transcribing"),
    "brain": ("transcribing", "thinking"),
    "llm": ("transcribing", "thinking"),
    "gateway": ("listening", "transcribing", "thinking", "speaking"),
    "tts_omni": ("thinking", "speaking"),
    "tts_rvc": ("thinking", "speaking"),
    "tts_kokoro": ("thinking", "speaking"),
}


def _choose(
    services: list[str], count: int, seed: int, only: list[str], hitting: list[str]
) -> Iterable[Fault | None]:
    kills = [(Injection(name, "SIGKILL"),) for name in only]
    faults = (
        fault
        for fault in plan(services, seed)
        if not only or fault.injections in kills
        if not hitting or any(injection.target in hitting for injection in fault.injections)
    )
    for number, fault in enumerate(itertools.islice(faults, count)):
        if number % (_KILLS_A_CONTROL if only else _FAULTS_A_CONTROL) == 0:
            yield None
        yield fault


def _summarise(verdicts: list[TrialResult], services: list[str]) -> None:
    usual = {
        route: statistics.median(waits)
        for route in ("clock", "llm")
        if (
            waits := [
                v.silence_s for v in verdicts if not v.fault and v.route == route and v.silence_s
            ]
        )
    }
    report(median_silence_with_no_fault_s={route: round(s, 2) for route, s in usual.items()})

    def added(service: str, phases: tuple[Phase, ...]) -> dict[str, object]:
        delays = [
            verdict.silence_s - usual[verdict.route]
            for verdict in verdicts
            if verdict.fault and verdict.silence_s and verdict.route in usual
            if verdict.fault.phase in phases
            and [str(injection) for injection in verdict.fault.injections] == [f"SIGKILL {service}"]
        ]
        median = round(statistics.median(delays), 2) if delays else None
        return {"median_s": median, "each": sorted(round(delay, 1) for delay in delays)}

    for service in services:
        at_work = added(service, _AT_WORK.get(service, ()))
        report(killed=service, added_in_any_phase=added(service, PHASES), added_at_work=at_work)
    for injections, name in ((1, "freezes"), (2, "freezes_in_pairs")):
        injected = [
            one for one in verdicts if one.fault and len(one.fault.injections) == injections
        ]
        if frozen := [seconds for verdict in injected for seconds in verdict.frozen_s]:
            median, longest = round(statistics.median(frozen), 2), round(max(frozen), 2)
            report(**{name: len(frozen)}, median_noticed_s=median, longest_s=longest)
    report(
        faults=sum(bool(verdict.fault) for verdict in verdicts),
        turns_lost=sum(bool(verdict.wrong) for verdict in verdicts),
        turns_by_backends=Counter(" > ".join(verdict.backends) for verdict in verdicts),
        torn_pieces=sum(verdict.torn for verdict in verdicts),
    )


async def _measure(home: Home, count: int, seed: int, only: list[str], hitting: list[str]) -> bool:
    services = list(load_config(home.config_file).services)
    if not {*only, *hitting} <= set(services):
        sys.exit(f"--only and --hitting take any of: {' '.join(services)}.")
    verdicts = []
    async for verdict in turns.run(Stack(home), _choose(services, count, seed, only, hitting)):
        verdicts.append(verdict)
        report(
            fault=verdict.fault and " + ".join(map(str, verdict.fault.injections)),
            phase=verdict.fault and verdict.fault.phase,
            wrong=verdict.wrong,
            silence_s=verdict.silence_s and round(verdict.silence_s, 2),
            frozen_s=[round(seconds, 2) for seconds in verdict.frozen_s],
            backends=verdict.backends,
            answer=verdict.answer,
        )
    _summarise(verdicts, only or services)
    return not any(verdict.wrong for verdict in verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-retries", action="store_true", help="to see the check fail")
    parser.add_argument("--only", nargs="+", default=[], help="only kill these services")
    parser.add_argument("--hitting", nargs="+", default=[], help="only faults that include these")
    parser.add_argument("--actions", action="store_true", help="kill around a commit")
    options = parser.parse_args()
    if options.no_retries:
        os.environ["INGLENOOK_GATEWAY__RETRY"] = "false"
    os.environ.update(callers.SETTINGS)
    with running() as home:
        whole = asyncio.run(
            actions.measure(home, options.faults, options.seed)
            if options.actions
            else _measure(home, options.faults, options.seed, options.only, options.hitting)
        )
    sys.exit(0 if whole else 1)


if __name__ == "__main__":
    main()
