import asyncio

from common.protocol import Sync


async def until(condition, within_s=30):
    """For what another thread or process brings about. Returns the condition's value."""
    async with asyncio.timeout(within_s):
        while not (value := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return value


async def frame_of(client, kind, condition=lambda _: True, within_s=60):
    async with asyncio.timeout(within_s):
        while not (isinstance(frame := await client.receive(), kind) and condition(frame)):
            pass
    return frame


async def synced(client, condition=lambda _: True):
    """The next `sync` that has the brain's board, and meets `condition`."""
    return await frame_of(client, Sync, lambda sync: sync.timers is not None and condition(sync))
