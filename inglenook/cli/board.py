"""The `announce` and `lists` commands."""

import sys
from typing import Annotated

import typer

from common.household.list_export import as_csv, as_text
from common.messages.board import Lists, ReadLists
from common.messages.brain import Answer
from common.messages.gateway import Announce
from common.protocol import MAX_QUESTION
from common.runtime.errors import UserError
from inglenook.cli import inputs, output
from inglenook.clients import call_service


def announce(
    text: str,
    room: Annotated[str, typer.Option(help="A device's name.", show_default="all")] = "",
    urgent: Annotated[bool, typer.Option("--urgent", help="In the sleep hours too.")] = False,
    _: output.Json = False,
) -> None:
    """Say something on the devices that are connected."""
    room = room and inputs.checked_text(room, 100, "The room")
    request = Announce(text=inputs.checked_text(text, MAX_QUESTION), room=room, urgent=urgent)
    answer = call_service(inputs.running_home(), "gateway", request, Answer)
    if not answer.ok:
        raise UserError(answer.problem or answer.text)
    output.result({"text": answer.text}, answer.text)


def lists(
    name: Annotated[str, typer.Argument(help="One list's name.", show_default="all")] = "",
    csv: Annotated[bool, typer.Option("--csv", help="Print them for a spreadsheet.")] = False,
    _: output.Json = False,
) -> None:
    """Print the shopping list and the others."""
    name = name and inputs.checked_text(name, 100, "The name")
    found = call_service(inputs.running_home(), "brain", ReadLists(name=name), Lists).lists
    if csv:
        sys.stdout.buffer.write(as_csv(found).encode())
    elif found:
        output.results([one.model_dump() for one in found], as_text(found).rstrip())
    else:
        output.note("There are no lists.")
