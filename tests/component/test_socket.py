"""Who may use the gateway, and what it does with a bad frame."""

import json
import time

import httpx
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from common import protocol
from inglenook import Client, ClientError


def open_socket(house, **options):
    return connect(f"{house.url.replace('http', 'ws')}/ws", proxy=None, **options)


def hello(house, **fields):
    return json.dumps(
        {"type": "hello", "protocol": 1, "token": house.token, "rate": 16000} | fields
    )


async def next_frame(socket, kind):
    while True:
        data = await socket.recv()
        if isinstance(data, str) and (frame := json.loads(data))["type"] == kind:
            return frame


@pytest.fixture
def http(house):
    with httpx.Client(base_url=house.url, trust_env=False) as client:
        yield client


async def test_each_bad_frame_gets_an_error_and_disturbs_no_session(house):
    bad_frames = [
        ("{", "bad_frame"),
        ("[]", "bad_frame"),
        ("[" * 20_000, "bad_frame"),
        ('{"type": "listen"}', "bad_frame"),
        ('{"type": "listen", "turn": -1}', "bad_frame"),
        ('{"type": "ask", "turn": 1, "text": " "}', "bad_frame"),
        (json.dumps({"type": "ask", "turn": 1, "text": "x" * 1501}), "bad_frame"),
        (b"odd", "bad_frame"),
        (" " * 40_000, "too_large"),
        (bytes(protocol.MAX_AUDIO_FRAME + 2), "too_large"),
        ('{"type": "done", "turn": 1}', "out_of_order"),
        (hello(house), "out_of_order"),
        ('{"type": "mic", "mode": "loud"}', "bad_frame"),
    ]
    async with house.client() as bystander, open_socket(house) as socket:
        await bystander.send(protocol.Ask(turn=1, text="Stop"))
        await socket.send(hello(house))
        await socket.send('{"type": "unknown"}')
        for frame, code in bad_frames:
            await socket.send(frame)
            error = await next_frame(socket, "error")
            assert (error["code"], error["fatal"]) == (code, False)
        await socket.send('{"type": "ask", "turn": 1, "text": "Stop"}')
        assert (await next_frame(socket, "end"))["outcome"] == "answered"
        assert (await bystander.reply_to(1)).outcome == "answered"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"token": "wrong"}, "unauthorized"),
        ({"token": None}, "unauthorized"),
        ({"protocol": 2}, "bad_frame"),
        ({"rate": 7999}, "bad_frame"),
        ({"type": "ping"}, "out_of_order"),
    ],
)
async def test_a_bad_hello_closes_the_socket(house, fields, code):
    async with open_socket(house) as socket:
        await socket.send(hello(house, **fields))
        error = json.loads(await socket.recv())
        await socket.wait_closed()
    assert (error["code"], error["fatal"], socket.close_code) == (code, True, 1008)


@pytest.mark.parametrize("origin", ["http://elsewhere.invalid", "http://127.0.0.1:1", "null"])
async def test_another_page_cannot_open_the_socket(house, origin):
    with pytest.raises(InvalidStatus, match="403"):
        await open_socket(house, origin=origin)


def test_another_host_name_is_refused(http):
    assert http.get("/").status_code == 200
    assert http.get("/", headers={"Host": "127.0.0.1.elsewhere.invalid"}).status_code == 403


async def test_the_printed_address_signs_in_one_browser_once(house, http):
    sign_in = house.json("link")[0]["sign_in"]
    cookie = http.get(sign_in).headers["set-cookie"]
    assert "HttpOnly" in cookie
    http.cookies.clear()
    assert http.get(sign_in).status_code == 403
    async with open_socket(house, additional_headers={"Cookie": cookie.split(";")[0]}) as socket:
        await socket.send(hello(house, token=None))
        assert json.loads(await socket.recv())["type"] == "ready"


async def test_only_its_own_device_can_take_over_a_session(house):
    async with house.client() as first:
        resume = protocol.Resume(session=first.session)
        async with Client(house.url, house.new_token(), resume=resume) as stranger:
            assert stranger.session != first.session
        assert (await first.ask("Stop")).outcome == "answered"
        async with house.client(resume=resume) as second:
            assert (second.session, second.new_turn()) == (first.session, 2)
            with pytest.raises(ClientError) as caught:
                await first.ask("Stop")
    assert caught.value.code == "replaced"


async def test_small_frames_are_not_held_back_for_an_acknowledgement(house):
    waits = []
    async with open_socket(house) as socket:
        await socket.send(hello(house))
        for turn in range(1, 21):
            began = time.monotonic()
            await socket.send(protocol.Listen(turn=turn).to_json())
            await socket.send(protocol.Cancel(turn=turn).to_json())
            await next_frame(socket, "end")
            waits.append(time.monotonic() - began)
    assert sorted(waits)[10] < 0.03  # a delayed acknowledgement takes 40 ms
