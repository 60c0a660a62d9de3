"""Asks one spoken question with one fault in it, and checks what the client receives."""

import asyncio
import re
import time
from dataclasses import dataclass, field

from common import protocol
from common.messages.brain import Exchange
from common.storage.home import Home
from harness.chaos import callers
from harness.chaos.faults import SUPERVISORD, Fault, inject
from harness.relay import Relay
from harness.speech import seconds_of
from harness.stack import Stack, all_ready, restore_voices
from harness.turn_checker import TurnChecker
from inglenook import Client
from inglenook.eval.words import plain_words

_TURN_S = 120
_CLOCK_ANSWER = re.compile(r"It's \d+:\d\d [AP]M\.")
# When each phase's faults land. A fast machine transcribes from 0.1 to 0.2 s after the last word,
# and answers 0.1 s after `heard`, so longer spans would miss those phases.
_BEFORE_TAP_S = 0.3
_TRANSCRIBING_FROM_S, _TRANSCRIBING_S = 0.08, 0.08
_THINKING_S = 0.1
_SPEAKING_S = 1.5


@dataclass(frozen=True)
class ChaosQuestion:
    """A spoken question, and the route that should answer it."""

    text: str
    route: str
    pcm: bytes

    @property
    def seconds(self) -> float:
        return seconds_of(self.pcm)


@dataclass
class TrialResult:
    """What went wrong in one trial, if anything, and how long the silences were."""

    fault: Fault | None
    route: str
    wrong: list[str] = field(default_factory=list)
    silence_s: float | None = None  # from the last word to the answer, and in the answer's gaps
    frozen_s: list[float] = field(default_factory=list)
    torn: int = 0
    answer: str = ""
    backends: list[str] = field(default_factory=list)  # that said it, in order


@dataclass
class ChaosSession:
    """A conversation on a running home, and what it should remember by now."""

    stack: Stack
    relay: Relay
    client: Client
    speed: float = 1.0
    history: list[Exchange] = field(default_factory=list)
    bridge_token: str | None = None  # if the bridge is to be used as well


async def try_fault(
    session: ChaosSession, question: ChaosQuestion, fault: Fault | None
) -> TrialResult:
    verdict, checker = (
        TrialResult(fault, question.route),
        TurnChecker(session.client, session.speed),
    )
    before = await all_ready(session.stack.home)
    await restore_voices(session.stack.home)
    async with asyncio.TaskGroup() as group:
        background = [group.create_task(work) for work in (checker.read(), checker.play())]
        try:
            async with asyncio.timeout(_TURN_S):
                await _take_turn(session, question, checker, verdict)
                after = await all_ready(session.stack.home)
                if session.bridge_token:
                    verdict.wrong += await callers.ask_by_wyoming(session.stack.home)
                await _check_history(session, checker, verdict)
            hit = {injection.target for injection in fault.injections} if fault else set()
            bystanders = [
                name for name in before if before[name] != after[name] and name not in hit
            ]
            if bystanders and SUPERVISORD not in hit:
                verdict.wrong.append(f"{', '.join(bystanders)} restarted too")
        except TimeoutError:
            verdict.wrong.append(f"it was not over in {_TURN_S} s")
        for task in background:
            task.cancel()
    _judge(question, checker, verdict)
    return verdict


async def _take_turn(
    session: ChaosSession, question: ChaosQuestion, checker: TurnChecker, verdict: TrialResult
) -> None:
    async with asyncio.TaskGroup() as group:
        if verdict.fault:
            group.create_task(_inject_in_phase(session, verdict.fault, question, checker, verdict))
        await asyncio.sleep(_BEFORE_TAP_S)
        await session.client.send(protocol.Listen(turn=checker.turn))
        last_word_at = time.monotonic() + question.seconds
        speaking = group.create_task(session.client.send_live(question.pcm))
        if session.bridge_token:
            group.create_task(
                _add_background_job(session.stack.home, session.bridge_token, verdict)
            )
        await checker.seen["end"].wait()
        speaking.cancel()
        for phase in ("heard", "answer"):
            checker.seen[phase].set()  # a turn that failed early must not hold its fault up
    if checker.answer_at:
        verdict.silence_s = checker.answer_at - last_word_at + checker.gaps_s


async def _add_background_job(home: Home, token: str, verdict: TrialResult) -> None:
    faults = await callers.ask_by_openai(home, token)
    verdict.wrong += faults


async def _inject_in_phase(
    session: ChaosSession,
    fault: Fault,
    question: ChaosQuestion,
    checker: TurnChecker,
    verdict: TrialResult,
) -> None:
    last_word_s = _BEFORE_TAP_S + question.seconds
    after, start_s, span_s = {
        "idle": (None, 0, _BEFORE_TAP_S),
        "listening": (None, _BEFORE_TAP_S, question.seconds),
        "transcribing": (None, last_word_s + _TRANSCRIBING_FROM_S, _TRANSCRIBING_S),
        "thinking": ("heard", 0, _THINKING_S),
        "speaking": ("answer", 0, _SPEAKING_S / session.speed),
    }[fault.phase]
    if after:
        await checker.seen[after].wait()
    await asyncio.sleep(start_s + fault.moment * span_s)
    frozen = await asyncio.gather(
        *(inject(session.stack, session.relay, injection) for injection in fault.injections)
    )
    verdict.frozen_s = [seconds for seconds in frozen if seconds is not None]


async def _check_history(session: ChaosSession, checker: TurnChecker, verdict: TrialResult) -> None:
    """Each connection is told the history. The first may come before the last `played` does."""
    await checker.finish_playing()
    if checker.end and checker.end.outcome == "answered":
        session.history.append(Exchange(question=checker.heard or "", answer=checker.text))
    for _ in range(2):
        await asyncio.sleep(0.1)
        checker.seen["sync"].clear()
        session.relay.drop()
        await checker.seen["sync"].wait()
    kept = checker.history.history if checker.history else []
    if [Exchange(question=one.question, answer=one.answer) for one in kept] != session.history:
        verdict.wrong.append("the history is not whole")


def _judge(question: ChaosQuestion, checker: TurnChecker, verdict: TrialResult) -> None:
    verdict.wrong += checker.faults
    verdict.torn, verdict.answer = checker.torn, checker.text
    verdict.backends = checker.backends
    if plain_words(checker.heard or "") != plain_words(question.text):
        verdict.wrong.append(f"it heard {checker.heard!r}")
    if checker.end and checker.end.route != question.route:
        verdict.wrong.append(f"it went to {checker.end.route}")
    if question.route == "clock" and not _CLOCK_ANSWER.fullmatch(checker.text):
        verdict.wrong.append("the answer is not the time, said once")
