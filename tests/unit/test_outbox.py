from common.protocol import CLOSE_REFUSED, Pong, ReplyAudio, State
from services.gateway.session.outbox import Outbox


async def drain(outbox):
    outbox.close(1000)
    frames = []
    while frame := await outbox.get():
        frames.append(frame)
    return frames


async def test_a_pong_goes_ahead_of_audio_and_cancelled_audio_is_dropped():
    outbox = Outbox()
    old, idle, new = ReplyAudio(1, 0, b""), State(turn=1, state="idle"), ReplyAudio(2, 0, b"")
    for frame in (old, idle, new, Pong()):
        outbox.put(frame)
    outbox.drop_audio(1)
    assert await drain(outbox) == [Pong(), idle, new]


async def test_a_client_that_never_reads_is_closed():
    outbox = Outbox()
    for _ in range(10_000):
        outbox.put(Pong())
    assert outbox.close_code == CLOSE_REFUSED
    assert await drain(outbox) == []
