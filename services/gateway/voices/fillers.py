"""The sound of the phrases, in each voice that is in use and from each link that has made them."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping

from common.lang.en.phrases import PHRASES, PhraseAudio
from common.messages.tts import Synthesise
from common.speech.voice_library import FamilyVoice
from services.gateway.voices.backends import VoiceBackend
from services.gateway.voices.chain import VoiceChain


class _View(Mapping[str, PhraseAudio]):
    def __init__(self, current: Callable[[], Mapping[str, PhraseAudio]]) -> None:
        self._current = current

    def __getitem__(self, text: str) -> PhraseAudio:
        if text not in PHRASES.values():  # as for nearly every piece
            raise KeyError(text)
        return self._current()[text]

    def __iter__(self) -> Iterator[str]:
        return iter(self._current())

    def __len__(self) -> int:
        return len(self._current())


class Fillers:
    def __init__(self, chain: VoiceChain) -> None:
        self._chain = chain
        self._sounds: dict[tuple[str, str], dict[str, PhraseAudio]] = {}

    def best(self, voice: FamilyVoice) -> Mapping[str, PhraseAudio]:
        """From the link that would speak now, so that a filler sounds like the answer."""
        links = [*self._chain.serving(voice), *self._chain.suited(voice)]
        own = [self._sounds.get(_key(link, voice), {}) for link in links]
        stock = [self._sounds.get(_key(link, FamilyVoice()), {}) for link in links]
        return ChainMap(*own, *stock)

    def view(self, voice: FamilyVoice) -> Mapping[str, PhraseAudio]:
        """Always the `best` at the moment that it is read."""
        return _View(lambda: self.best(voice))

    def are_made(self, link: VoiceBackend, voice: FamilyVoice) -> bool:
        return len(self._sounds.get(_key(link, voice), {})) == len(PHRASES)

    async def make(self, link: VoiceBackend, voice: FamilyVoice) -> None:
        sounds = self._sounds.setdefault(_key(link, voice), {})
        for text in PHRASES.values():
            if text not in sounds:
                sounds[text] = await link.speak(Synthesise(text=text), voice, lambda _: None)

    def keep_only(self, voices: Iterable[FamilyVoice]) -> None:
        wanted = {
            _key(link, voice) for voice in (FamilyVoice(), *voices) for link in self._chain.backends
        }
        self._sounds = {key: sounds for key, sounds in self._sounds.items() if key in wanted}


def _key(link: VoiceBackend, voice: FamilyVoice) -> tuple[str, str]:
    return link.name, voice.stamp if link.is_custom else voice.base
