"""The `up`, `down`, `status` and `ctl` commands."""

import asyncio
import os
import signal
import sys
from functools import partial
from typing import Annotated, NoReturn

import typer

from common.config.persona import load_persona
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.gpu.plan import plan_this_machine
from deploy.startup import start
from deploy.supervisor.config import config_file
from deploy.supervisor.status import read_status
from deploy.supervisor.supervisord import Supervisord
from inglenook.cli import inputs, output
from inglenook.cli.access import show_sign_in
from inglenook.cli.models import new_fetcher

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def up(
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Return once ready.")] = False,
    link: Annotated[bool, typer.Option(help="Print an address that signs a browser in.")] = True,
    _: output.Json = False,
) -> None:
    """Fetch any missing model, start every service, and print the page's address."""
    home, config = inputs.load_home()
    load_persona(home.persona_file)  # fail early: the brain would only log a mistake in it
    stop_on_signals()
    plan = plan_this_machine(home, config)
    config = plan.applied_to(config)
    fetcher = new_fetcher(home, config)
    on_serving = partial(show_sign_in, home) if link else _show_url
    process = start(home, config, plan, fetcher, on_serving, output.note)
    if detach:
        output.note("Inglenook is ready. `inglenook down` stops it.")
        return
    try:
        output.note("Inglenook is ready. Ctrl+C stops it.")
        if process.wait() != 0:
            # Nothing is cleared away, so that the next start finds the conversations.
            raise UserError("supervisord died, and took the services with it. Run `inglenook up`.")
    except KeyboardInterrupt:
        pass
    Supervisord(home).stop()


def down(_: output.Json = False) -> None:
    """Stop every service."""
    stopped = Supervisord(Home.from_env()).stop()
    output.result({"stopped": stopped}, "Stopped." if stopped else "Inglenook was not running.")


def status(_: output.Json = False) -> None:
    """Show the page's address and each service's state, restarts and last error."""
    current = asyncio.run(read_status(Home.from_env()))
    services = current.services.items()
    error_fields = {"error", "error_time"}
    rows = [{"service": name, **one.model_dump(exclude=error_fields)} for name, one in services]
    errors = [f"{name}, {one.error_time}: {one.error}" for name, one in services if one.error]
    lines = [current.url or "", output.table(rows), *errors, *current.warnings]
    output.result(current.model_dump(), "\n".join(lines))


def ctl(args: Annotated[list[str] | None, typer.Argument(show_default=False)] = None) -> None:
    """Run supervisorctl for this home, as in `inglenook ctl restart stt`."""
    home = inputs.running_home()
    # -P keeps a folder of the owner's from shadowing a package.
    program = [sys.executable, "-P", "-m", "supervisor.supervisorctl"]
    os.execv(sys.executable, [*program, "-c", str(config_file(home)), *(args or [])])


def stop_on_signals() -> None:
    """Makes each stop signal raise `KeyboardInterrupt`, so that clean-up code runs."""
    for stop_signal in stop_signals():
        signal.signal(stop_signal, _interrupt)


def stop_signals() -> list[signal.Signals]:
    """Returns the signals that end a command, except any being ignored, as under nohup."""
    return [one for one in _STOP_SIGNALS if signal.getsignal(one) != signal.SIG_IGN]


def _show_url(url: str) -> None:
    output.result({"url": url}, f"It is at {url}. `inglenook link` signs a browser in.")


def _interrupt(*_: object) -> NoReturn:
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_IGN)  # a second one must not cut the clean-up short
    raise KeyboardInterrupt
