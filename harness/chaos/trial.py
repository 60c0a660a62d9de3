"""One spoken question with one fault in it, judged from the client's side."""

import asyncio
import re
import time
from dataclasses import dataclass, field

from common import protocol
from common.messages.brain import Exchange
from common.storage.home import Home
from harness.chaos import callers
from harness.chaos.faults import SUPERVISORD, Fault, deal
from harness.relay import Relay
from harness.speech import seconds_of
from harness.stack import Stack, all_ready, restore_voices
from harness.witness import Witness
from inglenook import Client
from inglenook.eval.words import plain_words

_TURN_S = 120
_CLOCK_ANSWER = re.compile(r"It's \d+:\d\d [AP]M\.")
# How each phase lies in time. Transcription starts 0.2 s after the last word.
_BEFORE_TAP_S = 0.3
_TRANSCRIBING_FROM_S, _TRANSCRIBING_S = 0.3, 0.4
_THINKING_S = 1.0
_SPEAKING_S = 1.5


@dataclass(frozen=True)
class Question:
    text: str
    route: str
    pcm: bytes

    @property
    def seconds(self) -> float:
        return seconds_of(self.pcm)


@dataclass
class Verdict:
    fault: Fault | None
    route: str
    wrong: list[str] = field(default_factory=list)
    silence_s: float | None = None  # from the last word to the answer, and in the answer's gaps
    frozen_s: list[float] = field(default_factory=list)
    torn: int = 0
    answer: str = ""
    links: list[str] = field(default_factory=list)  # that said it, in order


@dataclass
class Stage:
    """A conversation on a running home, and what it should remember by now."""

    stack: Stack
    relay: Relay
    client: Client
    speed: float = 1.0
    history: list[Exchange] = field(default_factory=list)
    bridge_token: str | None = None  # if the bridge is to be used as well


async def try_fault(stage: Stage, question: Question, fault: Fault | None) -> Verdict:
    verdict, witness = Verdict(fault, question.route), Witness(stage.client, stage.speed)
    before = await all_ready(stage.stack.home)
    await restore_voices(stage.stack.home)
    async with asyncio.TaskGroup() as group:
        background = [group.create_task(work) for work in (witness.read(), witness.play())]
        try:
            async with asyncio.timeout(_TURN_S):
                await _take_turn(stage, question, witness, verdict)
                after = await all_ready(stage.stack.home)
                if stage.bridge_token:
                    verdict.wrong += await callers.ask_by_wyoming(stage.stack.home)
                await _check_history(stage, witness, verdict)
            hit = {blow.target for blow in fault.blows} if fault else set()
            bystanders = [
                name for name in before if before[name] != after[name] and name not in hit
            ]
            if bystanders and SUPERVISORD not in hit:
                verdict.wrong.append(f"{', '.join(bystanders)} restarted too")
        except TimeoutError:
            verdict.wrong.append(f"it was not over in {_TURN_S} s")
        for task in background:
            task.cancel()
    _judge(question, witness, verdict)
    return verdict


async def _take_turn(stage: Stage, question: Question, witness: Witness, verdict: Verdict) -> None:
    async with asyncio.TaskGroup() as group:
        if verdict.fault:
            group.create_task(_strike(stage, verdict.fault, question, witness, verdict))
        await asyncio.sleep(_BEFORE_TAP_S)
        await stage.client.send(protocol.Listen(turn=witness.turn))
        last_word_at = time.monotonic() + question.seconds
        speaking = group.create_task(stage.client.send_live(question.pcm))
        if stage.bridge_token:
            group.create_task(_add_a_batch_job(stage.stack.home, stage.bridge_token, verdict))
        await witness.seen["end"].wait()
        speaking.cancel()
        for phase in ("heard", "answer"):
            witness.seen[phase].set()  # a turn that failed early must not hold its fault up
    if witness.answer_at:
        verdict.silence_s = witness.answer_at - last_word_at + witness.gaps_s


async def _add_a_batch_job(home: Home, token: str, verdict: Verdict) -> None:
    faults = await callers.ask_by_openai(home, token)
    verdict.wrong += faults


async def _strike(
    stage: Stage, fault: Fault, question: Question, witness: Witness, verdict: Verdict
) -> None:
    last_word_s = _BEFORE_TAP_S + question.seconds
    after, start_s, span_s = {
        "idle": (None, 0, _BEFORE_TAP_S),
        "listening": (None, _BEFORE_TAP_S, question.seconds),
        "transcribing": (None, last_word_s + _TRANSCRIBING_FROM_S, _TRANSCRIBING_S),
        "thinking": ("heard", 0, _THINKING_S),
        "speaking": ("answer", 0, _SPEAKING_S / stage.speed),
    }[fault.phase]
    if after:
        await witness.seen[after].wait()
    await asyncio.sleep(start_s + fault.moment * span_s)
    frozen = await asyncio.gather(*(deal(stage.stack, stage.relay, blow) for blow in fault.blows))
    verdict.frozen_s = [seconds for seconds in frozen if seconds is not None]


async def _check_history(stage: Stage, witness: Witness, verdict: Verdict) -> None:
    """Each connection is told the history. The first may come before the last `played` does."""
    await witness.finish_playing()
    if witness.end and witness.end.outcome == "answered":
        stage.history.append(Exchange(question=witness.heard or "", answer=witness.text))
    for _ in range(2):
        await asyncio.sleep(0.1)
        witness.seen["sync"].clear()
        stage.relay.drop()
        await witness.seen["sync"].wait()
    kept = witness.history.history if witness.history else []
    if [Exchange(question=one.question, answer=one.answer) for one in kept] != stage.history:
        verdict.wrong.append("the history is not whole")


def _judge(question: Question, witness: Witness, verdict: Verdict) -> None:
    verdict.wrong += witness.faults
    verdict.torn, verdict.answer = witness.torn, witness.text
    verdict.links = witness.links
    if plain_words(witness.heard or "") != plain_words(question.text):
        verdict.wrong.append(f"it heard {witness.heard!r}")
    if witness.end and witness.end.route != question.route:
        verdict.wrong.append(f"it went to {witness.end.route}")
    if question.route == "clock" and not _CLOCK_ANSWER.fullmatch(witness.text):
        verdict.wrong.append("the answer is not the time, said once")
