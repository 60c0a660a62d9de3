"""Advertises the Wyoming port to Home Assistant, over mDNS."""

import asyncio
from collections.abc import Callable

from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf

_SERVICE_TYPE = "_wyoming._tcp.local."
_POLL_S = 10.0


async def advertise(name: str, find_addresses: Callable[[], list[str]], port: int) -> None:
    """Advertises again whenever the machine's addresses change, as they may after boot."""
    full_name = f"{name}.{_SERVICE_TYPE}"
    while True:
        if not (addresses := find_addresses()):
            await asyncio.sleep(_POLL_S)
            continue
        # The library's own helper names the MAC address, and announces on every network.
        service = AsyncServiceInfo(
            _SERVICE_TYPE, full_name, port, parsed_addresses=addresses[:1], server=f"{name}.local."
        )
        async with AsyncZeroconf(interfaces=addresses) as zeroconf:
            # After a crash, the network may still have this name cached.
            await zeroconf.async_register_service(service, cooperating_responders=True)
            while find_addresses() == addresses:  # noqa: ASYNC110 - nothing tells of a change
                await asyncio.sleep(_POLL_S)
