"""Synthesises text, whole or as it is being written, with the gateway's voice chain."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

from common.lang.en.rewrite import to_spoken
from common.messages import Priority
from common.messages.tts import PrepareVoice, Speech, SpeechPart, Synthesise, VoicePrepared
from common.runtime.errors import UserError
from common.speech.built_in_voices import voice_names
from common.speech.lengths import seconds_of
from common.speech.pieces import PieceSplitter
from services.bridge.context import BridgeContext

MAX_CHARACTERS = 4_096
HOUSEHOLD = "household"
_ENOUGH_BUFFER_S = 10.0  # with this much audio buffered, the next piece can wait


def available_voices(bridge: BridgeContext) -> list[str]:
    names = voice_names(bridge.live_config.home, bridge.live_config.at_start)
    return list(dict.fromkeys([HOUSEHOLD, *names]))


class SpeechStream:
    """Speaks one text, as PCM16 at `VOICE_RATE`."""

    def __init__(
        self, bridge: BridgeContext, voice: str, priority: Priority, speed: float = 1.0
    ) -> None:
        if (name := voice.strip().lower() or HOUSEHOLD) not in (known := available_voices(bridge)):
            raise UserError(f"There is no such voice. Give one of: {', '.join(known)}.")
        self._bridge = bridge
        self._voice = "" if name == HOUSEHOLD else name
        self._priority = priority
        self._speed = speed
        self._splitter = PieceSplitter()
        self._pronunciations = bridge.live_config.config().home.pronounce
        self._characters = 0
        self._backend = ""  # the one that spoke the last piece
        self._buffered_until = 0.0

    async def say(self, text: str, *, is_last: bool) -> AsyncGenerator[bytes]:
        self._characters += len(text)
        if self._characters > MAX_CHARACTERS:
            raise UserError(f"A text holds at most {MAX_CHARACTERS:,} characters. Split it.")
        for piece in [*self._splitter.feed(text), *(self._splitter.flush() if is_last else [])]:
            if not (spoken := to_spoken(piece, self._pronunciations)):
                continue
            if self._voice and not self._backend:
                prepare = partial(PrepareVoice, voice=self._voice, priority=self._priority)
                await self._bridge.call(prepare, VoicePrepared)
            sounds = self._bridge.stream(partial(self._request, spoken), Speech)
            async with aclosing(sounds):
                async for sound in sounds:
                    if isinstance(sound, Speech):
                        self._backend = sound.link
                    if isinstance(sound, Speech | SpeechPart) and sound.pcm:
                        starts_at = max(self._buffered_until, time.monotonic())
                        self._buffered_until = starts_at + seconds_of(sound.pcm)
                        yield sound.pcm

    def _request(self, piece: str) -> Synthesise:
        priority = max(self._priority, Priority.NORMAL) if self._backend else self._priority
        is_ahead = self._buffered_until - time.monotonic() > _ENOUGH_BUFFER_S
        return Synthesise(
            text=piece,
            voice=self._voice,
            speed=self._speed,
            not_above=self._backend,
            stream=True,
            priority=Priority.BACKGROUND if is_ahead else priority,
        )
