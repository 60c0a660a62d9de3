"""Launches Chromium, restricted to loopback, with a WAV file as its microphone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from playwright.async_api import Browser, Playwright

from common.audio import Samples
from harness.programs import find_chromium

_FLAGS = (
    "--use-fake-device-for-media-stream",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2",
    "--no-first-run",
)
_SILENCE_S = 30  # since Chromium plays the file in a loop


def as_microphone(wav: Path, speech: Samples, rate: int) -> list[str]:
    """The flags for a microphone that says `speech`, from its first sample, each time it opens."""
    soundfile.write(wav, np.pad(speech, (0, _SILENCE_S * rate)), rate)
    return [f"--use-file-for-fake-audio-capture={wav}"]


async def launch(
    playwright: Playwright, flags: Sequence[str], *, allow_microphone: bool = True
) -> Browser:
    permission = "--use-fake-ui-for-media-stream" + ("" if allow_microphone else "=deny")
    return await playwright.chromium.launch(
        executable_path=find_chromium(), args=[*_FLAGS, permission, *flags]
    )
