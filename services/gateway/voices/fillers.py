"""Caches the audio of the fixed phrases, such as fillers and apologies."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping

from common.lang.en.phrases import PHRASES, PhraseAudio
from common.messages.tts import Synthesise
from common.speech.voice_library import FamilyVoice
from services.gateway.voices.backends import VoiceBackend
from services.gateway.voices.chain import VoiceChain


class _LiveView(Mapping[str, PhraseAudio]):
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
    """The fixed phrases' audio, for each voice in use and each backend that has made it."""

    def __init__(self, chain: VoiceChain) -> None:
        self._chain = chain
        self._sounds: dict[tuple[str, str], dict[str, PhraseAudio]] = {}

    def best(self, voice: FamilyVoice) -> Mapping[str, PhraseAudio]:
        """Returns audio from the backend that would speak now, so that it matches the answer."""
        backends = [*self._chain.serving(voice), *self._chain.supporting(voice)]
        custom = [self._sounds.get(_key(backend, voice), {}) for backend in backends]
        built_in = [self._sounds.get(_key(backend, FamilyVoice()), {}) for backend in backends]
        return ChainMap(*custom, *built_in)

    def view(self, voice: FamilyVoice) -> Mapping[str, PhraseAudio]:
        """Returns a mapping that looks up `best` afresh on every read."""
        return _LiveView(lambda: self.best(voice))

    def are_made(self, backend: VoiceBackend, voice: FamilyVoice) -> bool:
        return len(self._sounds.get(_key(backend, voice), {})) == len(PHRASES)

    async def make(self, backend: VoiceBackend, voice: FamilyVoice) -> None:
        sounds = self._sounds.setdefault(_key(backend, voice), {})
        for text in PHRASES.values():
            if text not in sounds:
                sounds[text] = await backend.speak(Synthesise(text=text), voice, lambda _: None)

    def keep_only(self, voices: Iterable[FamilyVoice]) -> None:
        kept = (FamilyVoice(), *voices)
        wanted = {_key(backend, voice) for voice in kept for backend in self._chain.backends}
        self._sounds = {key: sounds for key, sounds in self._sounds.items() if key in wanted}


def _key(backend: VoiceBackend, voice: FamilyVoice) -> tuple[str, str]:
    return backend.name, voice.stamp if backend.is_custom else voice.base
