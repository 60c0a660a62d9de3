"""The `inglenook` command."""

import io
import os
import sys

import typer

from common.runtime.errors import UserError
from inglenook.cli import (
    access,
    backup,
    board,
    devices,
    doctor,
    evaluate,
    gpu,
    host,
    lifecycle,
    logs,
    models,
    output,
    probe,
    service,
    talk,
    voice,
)

app = typer.Typer(
    help="A family voice assistant that runs on one box at home.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(lifecycle.up)
app.command()(lifecycle.down)
app.command()(lifecycle.status)
app.command()(access.link)
app.command()(access.token)
app.command()(access.password)
app.command()(talk.ask)
app.command()(talk.say)
app.command()(board.announce)
app.command()(board.lists)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(logs.logs)
app.command(context_settings={"ignore_unknown_options": True})(lifecycle.ctl)
app.command()(gpu.gpu)
app.command()(doctor.doctor)
app.add_typer(devices.app, name="devices")
app.add_typer(voice.app, name="voice")
app.add_typer(models.app, name="models")
app.add_typer(evaluate.app, name="eval")
app.add_typer(probe.app, name="probe")
app.add_typer(host.app, name="host")
app.add_typer(service.app, name="service")


@app.callback()
def options(_: output.Json = False) -> None:
    """Lets `--json` come before the command as well as after it."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that is not UTF-8
    try:
        app(prog_name="inglenook")
    except UserError as error:
        output.note(str(error))
        sys.exit(1)
    except OSError as error:
        place = f" {os.fsdecode(error.filename)}" if error.filename else " a file"
        output.note(f"Could not use{place} ({error.strerror}). Check its path and permissions.")
        sys.exit(1)
