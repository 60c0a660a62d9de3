"""A real `wyoming-satellite`. Its microphone reads a file as it grows, and its speaker writes one.

As a program, this is that microphone.
"""

import asyncio
import contextlib
import itertools
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

PYTHON = Path(__file__).parents[2] / "build" / "satellite" / "bin" / "python"
_FRAME_S, _FRAME_BYTES = 0.02, 640


class Satellite:
    """It reports its events to one port, and with `own_wake_word` has another listen for that."""

    def __init__(self, folder, port, *, own_wake_word):
        self.events = []
        self._microphone, self._speaker = folder / "microphone.raw", folder / "speaker.raw"
        self._port, self._own_wake_word = port, own_wake_word
        self._wakers = []

    async def __aenter__(self):
        assert PYTHON.exists(), "Run `make test`, which installs the satellite."
        self._microphone.touch()
        self._speaker.touch()
        self._servers = [
            await asyncio.start_server(serve, "127.0.0.1", 0) for serve in (self._note, self._wake)
        ]
        events, wake = (f"tcp://127.0.0.1:{s.sockets[0].getsockname()[1]}" for s in self._servers)
        options = {
            "--name": "Shed",
            "--uri": f"tcp://127.0.0.1:{self._port}",
            "--mic-command": shlex.join([sys.executable, "-P", __file__, str(self._microphone)]),
            "--snd-command": shlex.join(["sh", "-c", 'cat >> "$0"', str(self._speaker)]),
            "--event-uri": events,
        } | ({"--wake-uri": wake} if self._own_wake_word else {})
        words = [
            PYTHON,
            "-m",
            "wyoming_satellite",
            "--no-zeroconf",
            *itertools.chain(*options.items()),
        ]
        self._process = await asyncio.create_subprocess_exec(
            *words, start_new_session=True, stderr=subprocess.DEVNULL
        )
        return self

    async def __aexit__(self, *_):
        os.killpg(self._process.pid, signal.SIGKILL)
        await self._process.wait()
        for server in self._servers:
            server.close()

    def all(self, kind):
        return [event.data for event in self.events if event.type == kind]

    def say(self, pcm):
        with self._microphone.open("ab") as file:
            file.write(pcm)

    def wake(self):
        self._wakers[-1].write(b'{"type": "detection", "data": {"name": "ok_nabu"}}\n')

    @property
    def sound_s(self):
        return self._speaker.stat().st_size / 2 / 22_050

    def take_sound(self):
        """PCM16 at 22,050 Hz."""
        sound = self._speaker.read_bytes()
        self._speaker.write_bytes(b"")
        return sound

    async def _note(self, reader, _):
        from wyoming.event import async_read_event

        with contextlib.suppress(OSError, EOFError):
            while event := await async_read_event(reader):
                self.events.append(event)

    async def _wake(self, reader, writer):
        self._wakers.append(writer)
        with contextlib.suppress(OSError):
            while await reader.read(65536):
                pass


if __name__ == "__main__":
    with Path(sys.argv[1]).open("rb") as source:
        began = time.monotonic()
        for frame in itertools.count(1):
            time.sleep(max(began + frame * _FRAME_S - time.monotonic(), 0))
            os.write(1, source.read(_FRAME_BYTES).ljust(_FRAME_BYTES, b"\0"))
