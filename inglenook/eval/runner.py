"""Puts cases to a running home through its socket, and notes what comes back."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from common.audio import MIC_RATE, SAMPLE_BYTES, VOICE_RATE, from_pcm, resample, to_pcm
from common.bus.requester import Requester, RequestFailed
from common.client import Client, ClientError, SpokenReply
from common.config.settings import Config
from common.lang.en.rewrite import for_the_ear
from common.messages.stt import Transcribe, Transcript
from common.storage.home import Home
from inglenook.connecting import own_client
from inglenook.eval import throwaway
from inglenook.eval.cases import Case, Step
from inglenook.eval.saved import Seen, Turn
from inglenook.eval.sound import as_mp3, read_clip
from inglenook.saying import spoken_pieces, voice_pieces

_TURN_S = 300
_LISTEN_BACK_S = 300.0
_STRETCH_BYTES = 20 * VOICE_RATE * SAMPLE_BYTES


class Runner:
    def __init__(self, home: Home, config: Config, *, aloud: bool) -> None:
        """If `aloud`, the house's own voice asks the typed questions."""
        self.sounds: dict[str, bytes] = {}
        self._home, self._config, self._aloud = home, config, aloud

    async def run(self, cases: Sequence[Case], on_turn: Callable[[], None]) -> list[Turn]:
        turns = []
        for case in cases:
            throwaway.erase(self._home)
            async with own_client(self._home) as client:
                for number, step in enumerate(case.turns, start=1):
                    seen = await self._take(client, step)
                    about = case.model_dump(include={"group", "labelled_by"})
                    turns.append(Turn(case=case.id, number=number, step=step, seen=seen, **about))
                    on_turn()
        return turns

    async def _take(self, client: Client, step: Step) -> Seen:
        before = throwaway.stored(self._home)
        try:
            async with asyncio.timeout(_TURN_S):
                question = await self._question_sound(step)
                # Live, so that a child's pauses are treated as a tablet would treat them.
                asking = client.ask_aloud(question, live=True) if question else client.ask(step.say)
                reply = await asking
        except (ClientError, RequestFailed, TimeoutError) as error:
            return Seen(outcome="failed", problem=str(error) or f"No end came in {_TURN_S} s.")
        # Only the gateway knows where the speech in a recording ends.
        first_sound_ms = reply.timings.get("first_audio_ms") if question else reply.first_audio_ms
        return Seen(
            outcome=reply.outcome,
            problem=reply.problem or "",
            heard=reply.heard if question else "",
            was_aloud=bool(question),
            route=reply.route,
            deed=reply.deed,
            changed=throwaway.stored(self._home) != before,
            text=reply.text,
            spoken=" ".join(
                for_the_ear(piece.text, self._config.home.pronounce)
                for piece in reply.pieces
                if piece.kind == "answer"
            ),
            heard_back=await self._listen_back(reply),
            voice=reply.voice,
            first_sound_ms=first_sound_ms,
            question_sound=self._keep(question, MIC_RATE),
            answer_sound=self._keep(reply.pcm, VOICE_RATE),
        )

    async def _question_sound(self, step: Step) -> bytes:
        if step.audio:
            return read_clip(Path(step.audio))
        if not self._aloud:
            return b""
        pcm, _ = await voice_pieces(self._home, spoken_pieces(step.say, self._config), "")
        return _at_mic_rate(pcm)

    async def _listen_back(self, reply: SpokenReply) -> str:
        heard = []
        async with Requester(self._home, "stt") as stt:
            for pcm in _stretches(reply):
                request = Transcribe(pcm=_at_mic_rate(pcm), deadline_s=_LISTEN_BACK_S)
                with suppress(RequestFailed):  # which fails the check of the audio, and no other
                    heard.append((await stt.call(request, Transcript)).text)
        return " ".join(heard)

    def _keep(self, pcm: bytes, rate: int) -> str:
        if not pcm:
            return ""
        name = f"{len(self.sounds) + 1:04}.mp3"
        self.sounds[name] = as_mp3(pcm, rate)
        return name


def _at_mic_rate(pcm: bytes) -> bytes:
    return to_pcm(resample(from_pcm(pcm), VOICE_RATE, MIC_RATE))


def _stretches(reply: SpokenReply) -> list[bytes]:
    """The answer's sound, less any filler, in parts that Whisper takes in one window."""
    edges = [*(piece.offset * SAMPLE_BYTES for piece in reply.pieces), len(reply.pcm)]
    stretches = [b""]
    for at, piece in enumerate(reply.pieces):
        pcm = reply.pcm[edges[at] : edges[at + 1]] if piece.kind == "answer" else b""
        if len(stretches[-1]) + len(pcm) > _STRETCH_BYTES:
            stretches.append(b"")
        stretches[-1] += pcm
    return list(filter(None, stretches))
