"""Transcribes a voice's clip. OmniVoice takes its pace from the words, so they must be right."""

from common.audio import MIC_RATE, VOICE_RATE, Samples, resample, to_pcm
from common.bus.jobs import Job
from common.bus.requester import RequestFailed
from common.config.settings import Config
from common.lang.en.rewrite import to_spoken
from common.messages import Request
from common.messages.stt import Transcribe, Transcript
from common.models.fetch import Fetcher
from common.runtime.errors import UserError
from common.storage.home import Home
from inglenook.clients import call_service

# In letters a second, pauses included. Reading aloud is about 12.
_SLOWEST, _FASTEST = 5.0, 22.0
_TYPED_LEEWAY = 0.3
_DEADLINE_S = 120.0


def transcribe_clip(home: Home, config: Config, fetcher: Fetcher, clip: Samples) -> str:
    """Uses the running stt service, or else loads the same model in this process."""
    samples = resample(clip, VOICE_RATE, MIC_RATE)
    request = Transcribe(pcm=to_pcm(samples), deadline_s=_DEADLINE_S)
    try:
        return call_service(home, "stt", request, Transcript).text
    except RequestFailed as error:
        if error.code != "unavailable":
            raise
    # Imported only here, so that no other command waits for Whisper's libraries.
    from services.stt.loader import load

    whisper, _ = load(home, config, fetcher.ensure("stt"))
    return whisper.transcribe(samples, Job(Request()), final=True)


def checked_transcript(heard: str, typed: str, clip: Samples, name: str) -> str:
    """Returns `typed`, or else `heard`, in spoken form, after checking that it fits the clip."""
    words, said = to_spoken(typed or heard), to_spoken(heard)
    if not words:
        raise UserError(f"No words could be made out in {name}. Record it again, in a quiet room.")
    if said and abs(_letters(words) / _letters(said) - 1) > _TYPED_LEEWAY:
        raise UserError(
            f'--text does not fit the part of {name} that is used, which sounds like: "{heard}" '
            "Give only those words."
        )
    pace = _letters(words) / (len(clip) / VOICE_RATE)
    if not _SLOWEST <= pace <= _FASTEST:
        amount = "few" if pace < _SLOWEST else "many"
        raise UserError(
            f'{name} has too {amount} words for its length ("{words}"), '
            "and the clone would copy that pace. Record it again at an easy speed."
        )
    return words


def _letters(text: str) -> int:
    return max(sum(map(str.isalpha, text)), 1)
