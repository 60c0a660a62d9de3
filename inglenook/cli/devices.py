"""The `devices` commands, which list, approve, rename and revoke devices."""

from contextlib import closing
from datetime import UTC, datetime
from typing import Annotated

import typer

from common.storage.home import Home
from inglenook.cli import output
from inglenook.cli.access import reload_access
from services.gateway.auth.devices import Devices
from services.gateway.auth.pairing import Pairings
from services.gateway.auth.settings import DeviceSettings

app = typer.Typer(rich_markup_mode=None)

Named = Annotated[str, typer.Argument(help="Its name or number.")]


@app.callback(invoke_without_command=True)
def main(context: typer.Context, _: output.Json = False) -> None:
    """List the devices that are signed in, or approve, rename or revoke one."""
    if not context.invoked_subcommand:
        list_devices()


@app.command("list")
def list_devices(_: output.Json = False) -> None:
    """List the devices that are signed in."""
    with closing(Devices(Home.from_env())) as devices:
        rows = [
            vars(one) | {"last_used": _when(devices.last_used(one.id))} for one in devices.all()
        ]
    if rows:
        output.results(rows, output.table(rows))
    else:
        output.note("No device is signed in. `inglenook link` shows how to add one.")


@app.command()
def approve(
    code: Annotated[list[str], typer.Argument(help="The six digits that the device shows.")],
    name: Annotated[str, typer.Option(help="What to call it.")] = "Tablet",
    _: output.Json = False,
) -> None:
    """Let in the device that shows this code."""
    with closing(Pairings(Home.from_env())) as pairings:
        device = pairings.approve("".join(code), name)
    output.result(vars(device), f"{device.name} (#{device.id}) is signed in.")


@app.command()
def rename(device: Named, name: str, _: output.Json = False) -> None:
    """Give a device another name."""
    with closing(Devices(Home.from_env())) as devices:
        number = devices.find(device).id
        devices.change(number, DeviceSettings(name=name))
        name = devices.settings_of(number).name
    output.result({"id": number, "name": name}, f"#{number} is called {name}.")


@app.command()
def revoke(device: Named, _: output.Json = False) -> None:
    """Sign a device out, and close its socket."""
    home = Home.from_env()
    with closing(Devices(home)) as devices:
        found = devices.find(device)
        devices.revoke(found.id)
    reload_access(home)
    output.result(vars(found), f"{found.name} (#{found.id}) is signed out.")


def _when(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).astimezone().isoformat(timespec="minutes")
