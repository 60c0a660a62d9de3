"""The `host` commands, which let a second machine run model services for the box."""

import asyncio
from typing import Annotated

import typer

from common.config.integrations import HOST_PORT, Endpoint, HostEntry, HostSection
from common.config.reader import check_values, load_config
from common.config.writer import remove_key, set_keys
from common.hosts.keys import KeyPair
from common.hosts.pool import Host
from common.messages.host import Join
from common.network.addresses import lan_addresses
from common.registry import BASE_VOICE_SERVICE, HOSTED_SERVICES, OPTIONAL_SERVICES
from common.runtime.errors import UserError, did_you_mean
from common.speech.voice_library import VoiceLibrary
from common.storage.home import Home
from deploy.supervisor.supervisord import Supervisord
from inglenook.cli import inputs, output
from inglenook.invitation import VALID_S, Invitation

_USUAL_SERVICES = f"stt,{BASE_VOICE_SERVICE}"

app = typer.Typer(
    help="Run model services on a second computer.", no_args_is_help=True, rich_markup_mode=None
)

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


@app.command()
def invite(
    name: Annotated[str, typer.Argument(help="What to call the other computer.")],
    port: Port = HOST_PORT,
    _: output.Json = False,
) -> None:
    """On the box: print a command for the other computer, and wait until it has been run."""
    home, before = inputs.load_home()
    if before.is_a_host:
        raise UserError("This machine is a host. Run `inglenook host invite` on the box.")
    invitation, listen = Invitation.new(home), before.gateway.host.replace("localhost", "127.0.0.1")
    check_values({"hosts": {name: {"address": "box", "key": invitation.box_key, "services": []}}})
    addresses = [str(Endpoint(one, port)) for one in lan_addresses(listen) or [listen]]
    code = invitation.code

    def show() -> None:
        command = f"inglenook host join {addresses[0]} {code} --services {_USUAL_SERVICES}"
        others = f" This box is also at {', '.join(addresses[1:])}." if addresses[1:] else ""
        text = f"On the other computer, run this within {VALID_S // 60} minutes.{others}"
        fields = {"address": addresses[0], "code": code}
        output.result(fields, f"{text}\n\n    {command}\n\nWaiting for it. Ctrl+C gives up.")

    def admit(join: Join, source: str) -> None:
        at = Endpoint(source.removeprefix("::ffff:"), join.port)
        entry = {"address": str(at), "key": join.key, "services": list(join.services)}
        set_keys(home.config_file, {f"hosts.{name}": entry})

    async def wait() -> None:
        async with asyncio.timeout(VALID_S):
            await invitation.wait_for_host(home, Endpoint(listen, port), show, admit)

    try:
        asyncio.run(wait())
    except TimeoutError:
        raise UserError("No computer joined in time. Run the command again.") from None
    after = load_config(home.config_file)
    entry = after.hosts[name]
    again = " Run `down` and `up` here for its voices." if after.chain != before.chain else ""
    fields = {"host": name, "address": entry.address, "services": entry.services}
    text = f"{name} has joined, at {entry.address}. It is used as soon as it is up.{again}"
    output.result(fields, text)


@app.command()
def join(
    box: Annotated[str, typer.Argument(help="The address that `host invite` printed.")],
    code: Annotated[str, typer.Argument(help="The code that it printed.")],
    services: Annotated[
        str, typer.Option(help=f"Any of {', '.join(HOSTED_SERVICES)}, with commas between.")
    ] = _USUAL_SERVICES,
    port: Port = HOST_PORT,
    _: output.Json = False,
) -> None:
    """On the other computer: make this home a host for the box."""
    invitation = Invitation.parse(code)
    home, config = inputs.load_home()
    _require_down(home)
    chosen = _services(services)
    if _keeps_voices(chosen) and VoiceLibrary(home).names() and not config.is_a_host:
        raise UserError(
            "This home has voices of its own, which the box's would replace. "
            "Set INGLENOOK_HOME to a new folder, and run the command again."
        )
    if KeyPair.of(home).public == invitation.box_key:
        raise UserError("This is the box itself. Run the command on the other computer.")
    try:
        at = Endpoint.parse(box, HOST_PORT)
    except ValueError as error:
        raise UserError(f"{box} is not the box's address: {error}.") from None
    request = Join(key=KeyPair.of(home).public, port=port, services=chosen.services)
    asyncio.run(invitation.accept(home, at, request))
    keys = {"services": list(chosen.services), "allow": [invitation.box_key], "port": port}
    set_keys(home.config_file, {f"host.{key}": value for key, value in keys.items()})
    extras = [one.removeprefix("tts_") for one in chosen.services if one in OPTIONAL_SERVICES]
    steps = [*(f"`inglenook voice install {one}`" for one in extras), "`inglenook up`"]
    output.result({"services": chosen.services}, f"Joined. Now run {', then '.join(steps)}.")


@app.command("list")
def list_hosts(_: output.Json = False) -> None:
    """On the box: show each host, and what is serving on it."""
    home, config = inputs.load_home()
    hosts = config.hosts.items()
    rows = [row for name, entry in hosts for row in asyncio.run(_describe(home, name, entry))]
    if rows:
        output.results(rows, output.table(rows))
    else:
        output.note("There are no hosts. `inglenook host invite NAME` adds one.")


@app.command()
def remove(name: str, _: output.Json = False) -> None:
    """On the box: stop using a host, at once."""
    home, config = inputs.load_home()
    if name not in config.hosts:
        near = did_you_mean(name, config.hosts)
        raise UserError(f"No host is called {name}{near}. See `inglenook host list`.")
    remove_key(home.config_file, f"hosts.{name}")
    output.result({"removed": name}, f"Removed {name}. `inglenook host leave` there tidies it up.")


@app.command()
def leave(_: output.Json = False) -> None:
    """On a host: stop being one, and delete its copies of the family's voices."""
    home, config = inputs.load_home()
    if not config.is_a_host:
        raise UserError("This home is not a host. On the box, use `inglenook host remove NAME`.")
    _require_down(home)
    if _keeps_voices(config.host):
        VoiceLibrary(home).replace_all([])
    remove_key(home.config_file, "host")
    output.result({"left": True}, "This home is no longer a host.")


async def _describe(home: Home, name: str, entry: HostEntry) -> list[dict[str, object]]:
    host = Host(home, name, entry)
    async with host.requester:
        await host.poll()
        return [
            {
                "host": name,
                "address": entry.address,
                "service": service,
                "state": "ready" if host.serves(service) else "down" if host.state else "away",
                "model": host.state and host.state.models.get(service),
            }
            for service in entry.services
        ]


def _services(typed: str) -> HostSection:
    names = list(dict.fromkeys(typed.lower().replace(",", " ").split()))
    if unknown := [name for name in names or [typed] if name not in HOSTED_SERVICES]:
        near = did_you_mean(unknown[0], HOSTED_SERVICES)
        choices = ", ".join(HOSTED_SERVICES)
        raise UserError(f"A host cannot run {unknown[0]!r}{near}. Choose from {choices}.")
    return HostSection.model_validate({"services": names})


def _keeps_voices(section: HostSection) -> bool:
    return bool(set(section.services) & set(OPTIONAL_SERVICES))


def _require_down(home: Home) -> None:
    if Supervisord(home).process:
        raise UserError("Inglenook is running in this home. Run `inglenook down` first.")
