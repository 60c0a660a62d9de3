"""The frames that wait to go out on one socket."""

import asyncio
from collections import deque

from common.protocol import CLOSE_REFUSED, Pong, ReplyAudio, ServerFrame

# About ten minutes of speech. A client this far behind is not reading.
_MAX_FRAMES = 3000

Outgoing = ServerFrame | ReplyAudio


class Outbox:
    """A queue of frames. `put` never blocks, so a slow client holds up no one else."""

    def __init__(self) -> None:
        self.close_code: int | None = None
        self.closed = asyncio.Event()
        self._frames: deque[Outgoing] = deque()
        self._changed = asyncio.Event()

    def put(self, frame: Outgoing) -> None:
        if self.closed.is_set():
            return
        if len(self._frames) >= _MAX_FRAMES:
            self._frames.clear()
            self.close(CLOSE_REFUSED)
        elif isinstance(frame, Pong) and self._frames and isinstance(self._frames[0], ReplyAudio):
            self._frames.appendleft(frame)
        else:
            self._frames.append(frame)
        self._changed.set()

    def drop_audio(self, turn: int) -> None:
        self._frames = deque(
            frame
            for frame in self._frames
            if not (isinstance(frame, ReplyAudio) and frame.turn == turn)
        )

    def clear(self) -> None:
        self._frames.clear()

    def close(self, code: int) -> None:
        """What is already here still goes out, and then the socket closes with `code`."""
        self.close_code = self.close_code or code
        self.closed.set()
        self._changed.set()

    async def get(self) -> Outgoing | None:
        """The next frame, or None once it is closed and empty."""
        while not self._frames and not self.closed.is_set():
            self._changed.clear()
            await self._changed.wait()
        return self._frames.popleft() if self._frames else None
