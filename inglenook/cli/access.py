"""The `link`, `token` and `password` commands, which grant access to the gateway."""

import asyncio
import io
import sys
from contextlib import closing

import segno
import typer

from common.bus.requester import RequestFailed
from common.messages.gateway import AccessInfo, ReloadAccess
from common.storage.home import Home
from inglenook.cli import output
from inglenook.cli.inputs import running_home
from inglenook.clients import call_service, gateway_url
from services.gateway.auth.codes import SignInCodes
from services.gateway.auth.devices import Devices
from services.gateway.auth.owner import MAX_PASSWORD, OwnerAccount

_ONLY_HERE = "It is not listening on the house's network. Check gateway.host, and the network."


def link(_: output.Json = False) -> None:
    """Print a new address that signs one browser in, and the QR code for a tablet."""
    home = running_home()
    show_sign_in(home, gateway_url(home))


def token(name: str, _: output.Json = False) -> None:
    """Print a new device token, for a script."""
    with closing(Devices(Home.from_env())) as devices:
        secret = devices.add(name)
    output.result({"name": name, "token": secret}, secret)


def password(_: output.Json = False) -> None:
    """Set or reset the owner's password, which opens the house's network. It may be piped in."""
    home = Home.from_env()
    if sys.stdin.isatty():
        typed = typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        typed = sys.stdin.readline(2 * MAX_PASSWORD).rstrip("\r\n").removeprefix("\ufeff")
    with closing(OwnerAccount(home)) as owner:
        asyncio.run(owner.set_password(typed))
    access = reload_access(home)
    next_step = describe_access(access) if access else "`inglenook up` shows how to add a tablet."
    output.result(_fields(access), f"The password is set.\n\n{next_step}")


def show_sign_in(home: Home, url: str) -> None:
    with closing(SignInCodes(home)) as codes, closing(OwnerAccount(home)) as owner:
        address = f"{url}/signin/{codes.new('device')}"
        set_up = None if owner.has_password else f"{url}/admin#{codes.new('owner')}"
    access = reload_access(home)
    parts = ["Open this address on this machine. It signs one browser in.", f"    {address}"]
    if set_up:
        parts.append("To add tablets, choose a password here, or run `inglenook password`.")
        parts.append(f"    {set_up}")
    elif access:
        parts.append(describe_access(access))
    fields = {"url": url, "sign_in": address, "set_up": set_up} | _fields(access)
    output.result(fields, "\n\n".join(parts) + "\n")


def reload_access(home: Home) -> AccessInfo | None:
    """Tells the gateway that access has changed. Returns None if it is not running."""
    try:
        return call_service(home, "gateway", ReloadAccess(), AccessInfo)
    except RequestFailed:
        return None


def describe_access(access: AccessInfo) -> str:
    parts = [*access.problems]
    if access.tablet_urls:
        parts.append(f"On a tablet, scan this or open {' or '.join(access.tablet_urls)}")
        parts += qr_code(access.tablet_urls[0])
    elif not access.problems:
        parts.append(_ONLY_HERE)
    if access.fingerprint:
        parts.append(f"The certificate's SHA-256 fingerprint:\n{access.fingerprint}")
    if access.https_url:
        parts.append(f"The owner's page is {access.https_url}/admin")
    return "\n\n".join(parts)


def qr_code(address: str) -> list[str]:
    """Returns the code as one paragraph, or none if the terminal cannot draw it."""
    if not sys.stdout.encoding.lower().startswith("utf"):
        return []
    segno.make_qr(address).terminal(drawn := io.StringIO(), compact=True)
    return [drawn.getvalue().rstrip("\n")]


def _fields(access: AccessInfo | None) -> dict[str, object]:
    access = access or AccessInfo()
    return access.model_dump(include={"tablet_urls", "https_url", "fingerprint"})
