import asyncio


async def until(condition, within_s=30):
    """For what another thread or process brings about. Returns the condition's value."""
    async with asyncio.timeout(within_s):
        while not (value := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return value
