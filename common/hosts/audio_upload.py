"""Uploads a question's audio to a host while it is spoken, and later refers to it by digests.

Sent all at once, it would take TCP several round trips, just when someone is waiting.
"""

import hashlib
import time
from collections.abc import Iterator

from common.audio import WINDOW_BYTES, split_pcm, whole_windows
from common.messages.host import TranscribeAhead
from common.messages.stt import Transcribe
from common.runtime.errors import UserError

KEPT_S = 30.0
TRUSTED_S = KEPT_S - 5  # the sender must forget a window before the host does

_DIGEST = 12
_MOST_WINDOWS = 16_384


class UploadedWindows:
    """The audio windows that were lately uploaded, by digest. Each end keeps one."""

    def __init__(self, keep_s: float) -> None:
        self._keep_s = keep_s
        self._held: dict[bytes, tuple[float, bytes]] = {}  # oldest first

    def add(self, pcm: bytes) -> None:
        for digest, window in _windows(pcm):
            self._held.pop(digest, None)
            self._held[digest] = time.monotonic(), window
        self.expire()

    def expire(self) -> None:
        cutoff = time.monotonic() - self._keep_s
        while self._held:
            oldest = next(iter(self._held))
            if self._held[oldest][0] > cutoff and len(self._held) <= _MOST_WINDOWS:
                return
            del self._held[oldest]

    def shorten(self, request: Transcribe) -> TranscribeAhead:
        """Replaces the start of the audio, which the host already has, with digests."""
        self.expire()
        known = []
        for digest, _ in _windows(request.pcm):
            if digest not in self._held:
                break
            known.append(digest)
        rest = {"pcm": request.pcm[len(known) * WINDOW_BYTES :], "digests": b"".join(known)}
        return TranscribeAhead(**request.model_dump() | rest)

    def restore(self, request: TranscribeAhead) -> Transcribe:
        """Undoes `shorten`, on the host."""
        starts = range(0, len(request.digests), _DIGEST)
        try:
            known = [self._held[request.digests[at : at + _DIGEST]][1] for at in starts]
        except KeyError:
            raise UserError("The host no longer has the start of the question.") from None
        return Transcribe(**request.model_dump() | {"pcm": b"".join([*known, request.pcm])})


def _windows(pcm: bytes) -> Iterator[tuple[bytes, bytes]]:
    for window in split_pcm(whole_windows(pcm), WINDOW_BYTES):
        yield hashlib.blake2b(window, digest_size=_DIGEST).digest(), window
