"""The recording page's routes. Recordings are saved in the layout that `eval hearing` reads."""

import asyncio
import io
import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import soundfile
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from common.audio import MIC_RATE, SAMPLE_BYTES, from_pcm, resample
from common.protocol import MAX_QUESTION, MAX_RATE, MAX_UTTERANCE_S, MIN_RATE
from common.runtime.errors import UserError
from common.storage.files import write_atomically
from inglenook.eval.rows import read_text
from inglenook.eval.words import spoken_words
from services import gateway

SENTENCES = Path(__file__).with_name("sentences.txt")

_PAGE = Path(__file__).with_name("web")
_GATEWAY_STATIC = Path(gateway.__file__).parent / "web" / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src blob:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}
_MIN_PEAK = 0.003
_SHORTEST_S = 0.3


class Recorder:
    """A web app that hands out sentences and saves each speaker's recordings."""

    def __init__(self, folder: Path, sentences: Sequence[str], note: Callable[[str], None]) -> None:
        self._folder, self._sentences, self._note = folder, sentences, note

    def app(self, secret: str) -> Starlette:
        """Serves everything under the path `secret`, which acts as the password."""
        routes: list[BaseRoute] = [
            Route("/", lambda _: FileResponse(_PAGE / "record.html", headers=_HEADERS)),
            Route("/sentences", self._remaining_sentences),
            Route("/takes", self._save_recording, methods=["POST"]),
            Mount("/static", StaticFiles(directory=_GATEWAY_STATIC)),
            Mount("/", StaticFiles(directory=_PAGE)),
        ]
        handlers = {UserError: _error_response, OSError: _error_response}
        return Starlette(routes=[Mount(f"/{secret}", routes=routes)], exception_handlers=handlers)

    async def _remaining_sentences(self, request: Request) -> Response:
        """Lists what a speaker has not recorded yet, so that they can carry on later."""
        texts = self._speaker_folder(request).glob("*.txt")
        done = {spoken_words(read_text(file)) for file in texts}
        return JSONResponse([one for one in self._sentences if spoken_words(one) not in done])

    async def _save_recording(self, request: Request) -> Response:
        folder = self._speaker_folder(request)
        text = " ".join(request.query_params.get("text", "").split())
        if not (len(text) <= MAX_QUESTION and spoken_words(text) and text.isprintable()):
            raise UserError(f"Write the words that were said, in up to {MAX_QUESTION:,} letters.")
        wav = await asyncio.to_thread(_as_wav, *await _read_sound(request))
        folder.mkdir(parents=True, exist_ok=True)
        names = (f"{number:03}" for number in itertools.count(1))
        name = next(name for name in names if not any(folder.glob(f"{name}.*")))
        write_atomically(folder / f"{name}.txt", f"{text}\n")
        write_atomically(file := folder / f"{name}.wav", wav)
        self._note(f"Saved {file}: {text}")
        return JSONResponse({})

    def _speaker_folder(self, request: Request) -> Path:
        typed = unicodedata.normalize("NFC", request.query_params.get("speaker", ""))
        name = " ".join(typed.replace("’", "'").split())
        if not re.fullmatch(r"[^\W_][\w' -]{0,39}", name):
            raise UserError("Give a name of up to 40 letters, digits, spaces and hyphens.")
        known = {one.name.casefold(): one for one in self._folder.iterdir() if one.is_dir()}
        return known.get(name.casefold(), self._folder / name)


async def _read_sound(request: Request) -> tuple[bytes, int]:
    typed = request.query_params.get("rate", "")
    if not (re.fullmatch("[0-9]{4,5}", typed) and MIN_RATE <= (rate := int(typed)) <= MAX_RATE):
        raise UserError(f"The microphone's rate must be from {MIN_RATE} to {MAX_RATE}.")
    pcm = bytearray()
    async for chunk in request.stream():
        pcm += chunk
        if len(pcm) > MAX_UTTERANCE_S * rate * SAMPLE_BYTES:
            raise UserError(f"A recording lasts at most {MAX_UTTERANCE_S} s. Record it again.")
    return bytes(pcm[: len(pcm) - len(pcm) % SAMPLE_BYTES]), rate


def _as_wav(pcm: bytes, rate: int) -> bytes:
    samples = from_pcm(pcm)
    if len(samples) < _SHORTEST_S * rate or np.abs(samples).max() < _MIN_PEAK:
        raise UserError("Nothing was heard. Check the microphone, and record it again.")
    resampled = resample(samples, rate, MIC_RATE).clip(-1, 1)
    soundfile.write(wav := io.BytesIO(), resampled, MIC_RATE, format="WAV")
    return wav.getvalue()


def _error_response(_: Request, error: Exception) -> Response:
    if isinstance(error, OSError):
        return JSONResponse({"error": f"It could not be saved ({error.strerror})."}, 400)
    return JSONResponse({"error": str(error)}, 400)
