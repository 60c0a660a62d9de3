"""The way to the running gateway's socket, from its own machine."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from common.audio import MIC_RATE
from common.client import Client
from common.runtime.errors import UserError
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from services.gateway.auth.devices import Devices


def gateway_url(home: Home) -> str:
    if url := ProcessRecord.read(home, "gateway").url:
        return url
    if ProcessRecord.read(home, "host").starts:
        raise UserError("This machine is a host, and has no gateway. Run the command on the box.")
    raise UserError("The gateway has not started. See `inglenook status`.")


@asynccontextmanager
async def own_client(
    home: Home, patience_s: float = 30, *, playback: bool = False, rate: int = MIC_RATE
) -> AsyncIterator[Client]:
    """A client whose token lasts only as long as it does. It waits out a gateway's restart."""
    with closing(Devices(home)) as devices:
        secret = devices.add("command line")
        try:
            async with Client(
                gateway_url(home), secret, rate=rate, playback=playback, patience_s=patience_s
            ) as client:
                yield client
        finally:
            devices.remove(secret)
