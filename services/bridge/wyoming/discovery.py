"""Telling Home Assistant where the Wyoming port is, by mDNS."""

import asyncio
from collections.abc import Callable

from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf

_KIND = "_wyoming._tcp.local."
_LOOK_S = 10.0


async def advertise(name: str, find_addresses: Callable[[], list[str]], port: int) -> None:
    """It follows the machine's addresses, which at boot may come later than it does."""
    while True:
        if not (addresses := find_addresses()):
            await asyncio.sleep(_LOOK_S)
            continue
        # The library's own helper names the MAC address, and announces on every network.
        service = AsyncServiceInfo(
            _KIND, f"{name}.{_KIND}", port, parsed_addresses=addresses[:1], server=f"{name}.local."
        )
        async with AsyncZeroconf(interfaces=addresses) as zeroconf:
            # After a crash, a neighbour may still remember this very name.
            await zeroconf.async_register_service(service, cooperating_responders=True)
            while find_addresses() == addresses:  # noqa: ASYNC110 - nothing tells of a change
                await asyncio.sleep(_LOOK_S)
