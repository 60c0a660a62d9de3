"""The guard on a stranger's station. A table resolves names, and only loopback is dialled."""

import pytest

from common.household.activity import Media
from common.network.radio_streams import DeadStream
from services.gateway.http.api.media import TICKET_S, MediaTickets
from tests.support.radio import PUBLIC, RadioServer, outside_streams

PRIVATE = """
    inside.test both.test 127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.9 100.64.0.1 169.254.0.7 224.0.0.9
    [::1] [::] [fe80::1] [fd00::1] [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::1]
"""


@pytest.fixture
def radio():
    with RadioServer() as server:
        yield server
        server.is_on_air = False


async def first_sound(radio, url, *, trusted=False):
    async with outside_streams(radio).open(url, trusted=trusted) as stream:
        return await anext(stream.chunks)


async def test_it_dials_the_address_that_it_checked_under_the_stations_name(radio):
    assert await first_sound(radio, "http://outside.test:8000/to?=/live") == b"sound"
    assert radio.dialled == [PUBLIC] * 2
    assert {one.headers["host"] for one in radio.requests} == {"outside.test:8000"}


@pytest.mark.parametrize("host", PRIVATE.split())
async def test_a_private_address_is_refused_at_first_and_after_any_redirect(radio, host):
    for hops in range(3):
        url = f"http://{host}/live"
        for _ in range(hops):
            url = f"http://outside.test/to?={url}"
        with pytest.raises(DeadStream, match="private"):
            await first_sound(radio, url)
        assert radio.dialled == [PUBLIC] * hops


async def test_a_playlist_is_one_more_redirect_and_the_owners_station_may_be_private(radio):
    with pytest.raises(DeadStream, match="private"):
        await first_sound(radio, "http://outside.test/list.pls")
    assert await first_sound(radio, f"{radio.url}/list.pls", trusted=True) == b"sound"


@pytest.mark.parametrize(
    "path", ["page", "silent", "missing", "list.m3u8", "to", "to?=file:///music", "to?=http://["]
)
async def test_what_is_not_sound_is_a_dead_stream(radio, path):
    with pytest.raises(DeadStream):
        await first_sound(radio, f"http://outside.test/{path}")


def test_a_ticket_is_for_one_device_and_runs_out():
    now, media = [0.0], Media(stamp="a", kind="file", title="A", source="a.mp3")
    tickets = MediaTickets(lambda: now[0])
    ticket = tickets.issue(1, media)
    assert [tickets.redeem(*one) for one in ((ticket, 1), (ticket, 2), ("x", 1))] == [
        media,
        None,
        None,
    ]
    now[0] += TICKET_S
    assert tickets.redeem(ticket, 1) is None
