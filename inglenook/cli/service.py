"""The `service` commands, which make Inglenook start at boot."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from common.runtime.errors import UserError
from common.storage.files import write_atomically
from common.storage.home import Home
from deploy.boot import Command, boot_file
from deploy.supervisor.supervisord import Supervisord
from inglenook.cli import inputs, output
from inglenook.subprocess_errors import failure_cause

app = typer.Typer(help="Start at boot.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def install(
    only_print: Annotated[bool, typer.Option("--print", help="Only show the file.")] = False,
    _: output.Json = False,
) -> None:
    """Write a systemd unit for this home, or a launchd agent on macOS, and start it."""
    home, _config = inputs.load_home()  # a mistake in it is named now, and not at boot
    file = boot_file(home)
    if only_print:
        return output.result({"file": str(file.path), "text": file.text}, file.text.rstrip())
    if os.getuid() == 0 and os.environ.get("SUDO_USER", "root") != "root":
        raise UserError("With sudo, it would start root's home and not yours. Run it without.")
    file.path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file.path, file.text, mode=0o644, durable=True)
    is_running = bool(Supervisord(home).process)
    try:
        _run([*file.enable, *(() if is_running else file.start)])
    except UserError as error:
        raise UserError(f"{file.path} is written, but is not in force. {error}") from None
    now = "It is starting now: see `inglenook status`, and `inglenook link` to sign in."
    if is_running:
        now = f"To hand over now, run `inglenook down`, then `{shlex.join(file.start[0])}`."
    fields = {"file": str(file.path), "started": not is_running}
    return output.result(fields, f"{file.path} starts Inglenook from now on. {now}")


@app.command()
def uninstall(_: output.Json = False) -> None:
    """Stop it, and remove what `service install` wrote. Nothing of the family's is deleted."""
    file = boot_file(Home.from_env())
    if was_there := file.path.exists():
        with suppress(UserError):  # it was never in force
            _run(file.disable)
        file.path.unlink()
    text = f"Removed {file.path}." if was_there else "No service is installed for this home."
    output.result({"file": str(file.path), "removed": was_there}, text)


def _run(commands: Sequence[Command]) -> None:
    for at, command in enumerate(commands):
        try:
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            cause = failure_cause(done, is_python=False) if done.returncode else None
        except OSError as error:
            cause = error.strerror
        if cause:
            rest = " && ".join(map(shlex.join, commands[at:]))
            raise UserError(f"{command[0]} failed ({cause}). Put that right, and run: {rest}")
