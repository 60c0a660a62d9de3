"""Runs evaluation cases against a running home, through the gateway."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from common.audio import MIC_RATE, SAMPLE_BYTES, VOICE_RATE
from common.bus.requester import Requester, RequestFailed
from common.client import Client, ClientError, SpokenReply
from common.config.settings import Config
from common.lang.en.rewrite import to_spoken
from common.messages.stt import Transcribe, Transcript
from common.storage.home import Home
from inglenook.clients import local_client, split_for_speech, synthesise_pieces, to_mic_rate
from inglenook.eval import temp_home
from inglenook.eval.audio import as_mp3, read_clip
from inglenook.eval.cases import Case, Step
from inglenook.eval.saved_run import Observation, SavedTurn

_TURN_S = 300
_TRANSCRIBE_S = 300.0
_SEGMENT_BYTES = 20 * VOICE_RATE * SAMPLE_BYTES


class CaseRunner:
    """Asks each case's questions, and records what comes back."""

    def __init__(self, home: Home, config: Config, *, aloud: bool) -> None:
        """If `aloud`, typed questions are synthesised and asked as speech."""
        self.sounds: dict[str, bytes] = {}
        self._home, self._config, self._aloud = home, config, aloud

    async def run(self, cases: Sequence[Case], on_turn: Callable[[], None]) -> list[SavedTurn]:
        turns = []
        for case in cases:
            about = case.model_dump(include={"group", "labelled_by"}) | {"case": case.id}
            temp_home.clear_store(self._home)
            async with local_client(self._home) as client:
                for number, step in enumerate(case.turns, start=1):
                    seen = await self._run_step(client, step)
                    turns.append(SavedTurn(**about, number=number, step=step, seen=seen))
                    on_turn()
        return turns

    async def _run_step(self, client: Client, step: Step) -> Observation:
        before = temp_home.dump_store(self._home)
        try:
            async with asyncio.timeout(_TURN_S):
                question = await self._question_sound(step)
                # Live, so that a child's pauses are treated as a tablet would treat them.
                asking = client.ask_aloud(question, live=True) if question else client.ask(step.say)
                reply = await asking
        except (ClientError, RequestFailed, TimeoutError) as error:
            problem = str(error) or f"No end came in {_TURN_S} s."
            return Observation(outcome="failed", problem=problem)
        # Only the gateway knows where the speech in a recording ends.
        first_sound_ms = reply.timings.get("first_audio_ms") if question else reply.first_audio_ms
        answer = [piece.text for piece in reply.pieces if piece.kind == "answer"]
        return Observation(
            outcome=reply.outcome,
            problem=reply.problem or "",
            heard=reply.heard if question else "",
            was_aloud=bool(question),
            route=reply.route,
            deed=reply.deed,
            changed=temp_home.dump_store(self._home) != before,
            text=reply.text,
            spoken=" ".join(to_spoken(text, self._config.home.pronounce) for text in answer),
            heard_back=await self._transcribe_answer(reply),
            voice=reply.voice,
            first_sound_ms=first_sound_ms,
            question_sound=self._save_sound(question, MIC_RATE),
            answer_sound=self._save_sound(reply.pcm, VOICE_RATE),
        )

    async def _question_sound(self, step: Step) -> bytes:
        if step.audio:
            return read_clip(Path(step.audio))
        if not self._aloud:
            return b""
        pcm, _ = await synthesise_pieces(self._home, split_for_speech(step.say, self._config), "")
        return to_mic_rate(pcm)

    async def _transcribe_answer(self, reply: SpokenReply) -> str:
        heard = []
        async with Requester(self._home, "stt") as stt:
            for pcm in _answer_segments(reply):
                request = Transcribe(pcm=to_mic_rate(pcm), deadline_s=_TRANSCRIBE_S)
                with suppress(RequestFailed):  # only the audio check then fails
                    heard.append((await stt.call(request, Transcript)).text)
        return " ".join(heard)

    def _save_sound(self, pcm: bytes, rate: int) -> str:
        if not pcm:
            return ""
        name = f"{len(self.sounds) + 1:04}.mp3"
        self.sounds[name] = as_mp3(pcm, rate)
        return name


def _answer_segments(reply: SpokenReply) -> list[bytes]:
    """Splits the answer's audio, without fillers, into parts that fit Whisper's window."""
    edges = [*(piece.offset * SAMPLE_BYTES for piece in reply.pieces), len(reply.pcm)]
    segments = [b""]
    for at, piece in enumerate(reply.pieces):
        pcm = reply.pcm[edges[at] : edges[at + 1]] if piece.kind == "answer" else b""
        if len(segments[-1]) + len(pcm) > _SEGMENT_BYTES:
            segments.append(b"")
        segments[-1] += pcm
    return list(filter(None, segments))
