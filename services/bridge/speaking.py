"""From text, whole or as it is written, to the voice chain's sound."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

from common.lang.en.rewrite import for_the_ear
from common.messages import Priority
from common.messages.tts import PrepareVoice, Speech, SpeechPart, Synthesise, VoicePrepared
from common.runtime.errors import UserError
from common.speech.built_in_voices import voice_names
from common.speech.lengths import seconds_of
from common.speech.pieces import PieceSplitter
from services.bridge.house import House

MAX_CHARACTERS = 4_096
HOUSEHOLD = "household"
_AMPLE_S = 10.0  # with this much sound in hand, no one is waiting for the next piece


def voices(house: House) -> list[str]:
    names = voice_names(house.household.home, house.household.at_start)
    return list(dict.fromkeys([HOUSEHOLD, *names]))


class Reading:
    """One text. Its sound is PCM16 at `VOICE_RATE`, whichever link makes it."""

    def __init__(self, house: House, voice: str, priority: Priority, speed: float = 1.0) -> None:
        if (name := voice.strip().lower() or HOUSEHOLD) not in (known := voices(house)):
            raise UserError(f"There is no such voice. Give one of: {', '.join(known)}.")
        self._house = house
        self._voice = "" if name == HOUSEHOLD else name
        self._priority = priority
        self._speed = speed
        self._cutter = PieceSplitter()
        self._pronunciations = house.household.config().home.pronounce
        self._characters = 0
        self._link = ""  # of the last piece
        self._dry_at = 0.0

    async def say(self, text: str, *, is_last: bool) -> AsyncGenerator[bytes]:
        self._characters += len(text)
        if self._characters > MAX_CHARACTERS:
            raise UserError(f"A text holds at most {MAX_CHARACTERS:,} characters. Split it.")
        for piece in [*self._cutter.feed(text), *(self._cutter.flush() if is_last else [])]:
            if not (spoken := for_the_ear(piece, self._pronunciations)):
                continue
            if self._voice and not self._link:
                prepare = partial(PrepareVoice, voice=self._voice, priority=self._priority)
                await self._house.ask(prepare, VoicePrepared)
            async with aclosing(self._house.stream(partial(self._ask, spoken), Speech)) as sounds:
                async for sound in sounds:
                    if isinstance(sound, Speech):
                        self._link = sound.link
                    if isinstance(sound, Speech | SpeechPart) and sound.pcm:
                        self._dry_at = max(self._dry_at, time.monotonic()) + seconds_of(sound.pcm)
                        yield sound.pcm

    def _ask(self, piece: str) -> Synthesise:
        priority = max(self._priority, Priority.NORMAL) if self._link else self._priority
        is_ahead = self._dry_at - time.monotonic() > _AMPLE_S
        return Synthesise(
            text=piece,
            voice=self._voice,
            speed=self._speed,
            not_above=self._link,
            stream=True,
            priority=Priority.BACKGROUND if is_ahead else priority,
        )
