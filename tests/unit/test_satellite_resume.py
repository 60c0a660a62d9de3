"""The position from which a restarted bridge resumes a satellite's conversation."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from common.protocol import Resume, Sync
from services.bridge.satellite.adapter import SatelliteAdapter
from tests.support.waiting import until

MID_REPLY = Resume(session="old", turn=3, received=48_000)


@pytest.mark.parametrize(
    ("resumed", "session", "wanted"),
    [
        (MID_REPLY, "old", MID_REPLY),
        (MID_REPLY, "new", Resume(session="new", received=0)),
        (None, "new", Resume(session="new", received=0)),
    ],
    ids=["resumed", "forgotten", "first"],
)
async def test_only_a_new_session_replaces_it_on_connecting(resumed, session, wanted):
    frames, kept = asyncio.Queue(), [resumed]
    frames.put_nowait(Sync(settings={}))
    client = SimpleNamespace(session=session, receive=frames.get)
    device = SatelliteAdapter(AsyncMock(), client, resumed, kept.append)
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(work) for work in device.tasks()]
        await until(frames.empty)
        for task in tasks:
            task.cancel()
    assert kept[-1] == wanted
