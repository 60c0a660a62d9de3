"""Implements `eval record`, which serves the recording page."""

import asyncio
import secrets
import shlex
import ssl
from pathlib import Path

from common.config.settings import LOOPBACK_HOSTS
from common.network.addresses import lan_addresses, url_of
from common.network.server import HttpServer, listen
from common.protocol import MAX_QUESTION
from common.runtime.errors import UserError
from inglenook.cli import inputs, output
from inglenook.cli.access import qr_code
from inglenook.cli.lifecycle import stop_signals
from inglenook.eval.recorder.app import SENTENCES, Recorder
from services.gateway.network.tls import Tls


def serve(folder: Path, lines: Path | None, port: int, *, on_lan: bool) -> None:
    sentences = inputs.read_texts(None, lines or SENTENCES, MAX_QUESTION)
    loopback = LOOPBACK_HOSTS[0]
    host, name, tls = _lan_endpoint() if on_lan else (loopback, loopback, None)
    listener, secret = listen(host, port, "--port"), secrets.token_urlsafe(16)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    url = f"{url_of('https' if tls else 'http', name, listener.getsockname()[1])}/{secret}/"
    where = "on a tablet that has been set up" if tls else "in a browser on this machine"
    parts = [f"Open this address {where}. Ctrl+C ends it.", f"    {url}"]
    server = HttpServer(Recorder(folder, sentences, output.note).app(secret), tls)

    async def serve_until_stopped() -> None:
        # uvicorn would take a KeyboardInterrupt inside a request for that request's fault.
        for stop_signal in stop_signals():
            asyncio.get_running_loop().add_signal_handler(stop_signal, server.closing.set)
        output.result({"url": url}, "\n\n".join(parts + (qr_code(url) if tls else [])) + "\n")
        await server.serve([listener])

    asyncio.run(serve_until_stopped())
    output.note(f"Next, run: inglenook eval hearing {shlex.quote(str(folder))}")


def _lan_endpoint() -> tuple[str, str, ssl.SSLContext]:
    """Returns the address to listen on, the name in its certificate, and the TLS context."""
    home, config = inputs.load_home()
    section = config.gateway
    if not (house := lan_addresses(section.host)):
        raise UserError("This machine has no address in the house. Check gateway.host.")
    (tls := Tls(home, section)).renew([LOOPBACK_HOSTS[0], *house])
    name = section.names[0] if section.certificate and section.names else house[0]
    return house[0], name, tls.context
