"""`link` and `token`: letting a browser or a script in."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from common.errors import UserError
from common.home import Home
from common.record import Record
from inglenook.cli import output
from inglenook.cli.inputs import running_home
from inglenook.client import Client
from services.gateway.auth.devices import Devices


def link(_: output.Json = False) -> None:
    """Print a new address that signs one browser in."""
    home = running_home()
    show_sign_in(home, gateway_url(home))


def token(name: str, _: output.Json = False) -> None:
    """Print a new device token, for a script."""
    with closing(Devices(Home.from_env())) as devices:
        secret = devices.add(name)
    output.result({"name": name, "token": secret}, secret)


def show_sign_in(home: Home, url: str) -> None:
    with closing(Devices(home)) as devices:
        address = f"{url}/signin/{devices.new_code()}"
    text = f"Open this address on this machine. It signs one browser in.\n\n    {address}\n"
    output.result({"url": url, "sign_in": address}, text)


def gateway_url(home: Home) -> str:
    if url := Record.read(home, "gateway").url:
        return url
    raise UserError("The gateway has not started. See `inglenook status`.")


@asynccontextmanager
async def own_client(
    home: Home, patience_s: float = 30, *, playback: bool = False
) -> AsyncIterator[Client]:
    """A client whose token lasts only as long as it does. It waits out a gateway's restart."""
    with closing(Devices(home)) as devices:
        secret = devices.add("command line")
        try:
            async with Client(
                gateway_url(home), secret, playback=playback, patience_s=patience_s
            ) as client:
                yield client
        finally:
            devices.remove(secret)
