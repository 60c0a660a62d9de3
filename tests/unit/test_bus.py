"""A worker and its requesters, over real sockets in one process."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager

import numpy as np
import pytest
import zmq

from common.bus.codec import decode, encode
from common.bus.events import subscribe
from common.bus.requester import Requester, RequestFailed
from common.bus.sockets import open_socket
from common.bus.worker import MAX_JOBS, Worker
from common.config.settings import Config
from common.messages import Priority
from common.messages.brain import Answer, AnswerText, Think
from common.messages.stt import Transcribe, Transcript
from common.messages.tts import Speech, Synthesise
from common.messages.worker import CheckHealth, Heartbeat
from common.runtime.errors import UserError
from common.service import Service
from common.speech.voice_service import serve_voice
from tests.support.waiting import until


class Engine:
    """Says a text back. "hold" keeps it busy until it is released or cancelled."""

    def __init__(self):
        self.started = []
        self.release = threading.Event()

    def speak(self, request, job):
        self.started.append(request.text)
        while request.text == "hold" and not self.release.wait(0.01):
            job.checkpoint()
        if request.text == "raise":
            raise KeyError
        if request.text == "exhaust":
            raise RuntimeError("Failed to allocate memory for requested buffer of size 1")
        return Speech(pcm=request.text.encode())


@asynccontextmanager
async def serving(home, name, handler):
    async def think(request, job):
        for word in request.text.split():
            job.emit(AnswerText(route="echo", text=word))
        return Answer(route="echo", text=request.text)

    worker = Worker(home, name)
    worker.on_blocking(Synthesise, handler)
    worker.on(Think, think)
    task = asyncio.create_task(worker.serve())
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


@pytest.fixture
def engine():
    engine = Engine()
    yield engine
    engine.release.set()


@pytest.fixture
async def worker(home, engine):
    async with serving(home, "echo", engine.speak) as task:
        yield task


@pytest.fixture
async def echo(home, worker):
    async with Requester(home, "echo") as requester:
        yield requester


def speak(echo, text, **fields):
    return asyncio.create_task(echo.call(Synthesise(text=text, **fields), Speech))


async def hold(echo, engine, **fields):
    task = speak(echo, "hold", **fields)
    await until(lambda: "hold" in engine.started)
    return task


async def failure_of(call):
    with pytest.raises(RequestFailed) as caught:
        await call
    return caught.value


async def test_a_reply_streams_in_order(echo):
    chunks = []
    answer = await echo.call(Think(text="a b c"), Answer, chunks.append)
    assert ([chunk.text for chunk in chunks], answer.text) == (["a", "b", "c"], "a b c")


async def test_a_plain_req_socket_is_answered_also_after_rubbish(home, worker):
    with open_socket(zmq.REQ) as socket:
        socket.connect(home.request_address("echo"))
        await socket.send(b"rubbish")
        assert decode(await socket.recv()).code == "bad_request"
        await socket.send(encode(Synthesise(text="hi")))
        assert decode(await socket.recv()).pcm == b"hi"


async def test_urgent_work_goes_first_and_expired_work_is_dropped(echo, engine):
    held = await hold(echo, engine)
    later, urgent = speak(echo, "later"), speak(echo, "urgent", priority=Priority.URGENT)
    assert (await failure_of(speak(echo, "stale", deadline_s=0.05))).code == "expired"
    await echo.call(CheckHealth(), Heartbeat)
    engine.release.set()
    await asyncio.gather(held, later, urgent)
    await speak(echo, "last")
    assert engine.started == ["hold", "urgent", "later", "last"]


async def test_nothing_waits_behind_background_work(echo, engine):
    held = await hold(echo, engine, priority=Priority.BACKGROUND)
    assert (await speak(echo, "final", deadline_s=5)).pcm == b"final"
    held.cancel()


async def test_cancelling_a_call_stops_its_work(echo, engine):
    (await hold(echo, engine)).cancel()
    assert (await speak(echo, "next", deadline_s=5)).pcm == b"next"


async def test_the_queue_is_bounded(echo, engine):
    calls = [await hold(echo, engine), *(speak(echo, "more") for _ in range(MAX_JOBS - 1))]
    assert (await failure_of(speak(echo, "one too many"))).code == "busy"
    engine.release.set()
    assert len(await asyncio.gather(*calls)) == MAX_JOBS


async def test_a_fault_costs_only_its_own_request(echo):
    assert "KeyError" in str(await failure_of(speak(echo, "raise")))
    assert (await failure_of(echo.call(Transcribe(pcm=b""), Transcript))).code == "bad_request"
    assert (await speak(echo, "fine")).pcm == b"fine"


async def test_heartbeats_go_on_while_a_job_is_stuck(home):
    stuck = serving(home, "stuck", lambda *_: time.sleep(2.5))
    async with stuck, Requester(home, "stuck") as requester, asyncio.timeout(5):
        call = speak(requester, "anything")
        async for beat in subscribe(home.event_address("stuck"), Heartbeat):
            if beat.stalled_s > 0.5:
                break
        assert (beat.service, beat.jobs) == ("stuck", 1)
        call.cancel()


async def test_a_worker_that_stops_is_noticed_at_once(echo, engine, worker):
    held = await hold(echo, engine, deadline_s=10)
    worker.cancel()
    assert (await failure_of(held)).lost == "echo"
    unsent = await failure_of(speak(echo, "next"))
    assert (unsent.code, unsent.lost) == ("unavailable", None)


async def test_a_worker_that_runs_out_of_memory_ends_so_as_to_be_restarted(echo, worker):
    assert (await failure_of(speak(echo, "exhaust"))).lost == "echo"
    with pytest.raises(UserError, match="echo ran out of memory"):
        await worker


async def test_the_work_of_a_requester_that_has_gone_is_dropped(home, echo, engine):
    with open_socket(zmq.REQ) as socket:
        socket.connect(home.request_address("echo"))
        await socket.send(encode(Synthesise(text="hold")))
        await until(lambda: engine.started)
        behind = speak(echo, "next", deadline_s=5)
    assert (await behind).pcm == b"next"


async def test_a_thread_that_outlasts_its_request_still_shows_as_stalled(home):
    release = threading.Event()
    async with serving(home, "stuck", lambda *_: release.wait()), Requester(home, "stuck") as stuck:
        await failure_of(speak(stuck, "anything", deadline_s=0.3))
        beat = await stuck.heartbeat(1)
        release.set()
    assert beat.stalled_s > 0.1


async def test_a_voice_makes_no_piece_twice_for_a_gateway_that_restarted(home, engine):
    class Voice:
        files = ()

        def synthesise(self, text, job, speed):
            engine.speak(Synthesise(text=text), job)
            return np.full(100, 0.5, np.float32)

    voice = asyncio.create_task(serve_voice(Service("tts_echo", home, Config()), Voice()))
    with open_socket(zmq.REQ) as dying:
        dying.connect(home.request_address("tts_echo"))
        await dying.send(encode(Synthesise(text="hold", session="a", turn=1)))
        await until(lambda: engine.started)
    async with Requester(home, "tts_echo") as echo:
        again = speak(echo, "hold", session="a", turn=1)
        await echo.heartbeat(1)
        engine.release.set()
        assert (await again).pcm
        assert engine.started == ["hold"]
        await speak(echo, "hold", session="a", turn=2)
        assert engine.started == ["hold", "hold"]
    voice.cancel()
    await asyncio.gather(voice, return_exceptions=True)


async def test_a_held_request_waits_for_its_release(home):
    async def think(request, job):
        job.emit(AnswerText(route="echo", text="waiting"))
        await job.released.wait()
        return Answer(route="echo", text=request.text)

    worker, release, chunks = Worker(home, "brain"), asyncio.Event(), []
    worker.on(Think, think)
    serving = asyncio.create_task(worker.serve())
    async with Requester(home, "brain") as brain:
        held = Think(text="held", held=True)
        call = asyncio.create_task(brain.call(held, Answer, chunks.append, release))
        await until(lambda: chunks)
        assert (await brain.call(Think(text="free"), Answer)).text == "free"
        assert not call.done()
        release.set()
        assert (await call).text == "held"
    serving.cancel()
    await asyncio.gather(serving, return_exceptions=True)
