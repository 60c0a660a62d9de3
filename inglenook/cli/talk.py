"""The `ask` and `say` commands."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from common.client import SpokenReply
from common.protocol import MAX_QUESTION, MAX_UTTERANCE_S
from common.runtime.errors import UserError
from common.storage.home import Home
from inglenook.cli import inputs, output
from inglenook.clients import local_client, split_for_speech, synthesise_pieces
from inglenook.wav import read_speech, write_speech

_MAX_SAY = 20_000  # characters; about twenty minutes of speech


def ask(
    text: inputs.Text = None,
    wav: Annotated[Path | None, typer.Option(help="A recording of the question.")] = None,
    out: inputs.Out = None,
    _: output.Json = False,
) -> None:
    """Take one turn through the real socket, as the page does."""
    if (text is None) == (wav is None):
        raise UserError("Give either TEXT or --wav FILE.")
    question = (
        read_speech(wav, MAX_UTTERANCE_S) if wav else inputs.checked_text(text or "", MAX_QUESTION)
    )
    inputs.check_out(out, wav)
    reply = asyncio.run(_take_turn(inputs.running_home(), question))
    if out:
        write_speech(out, reply.pcm)
    names = ("heard", "text", "route", "outcome", "voice", "first_audio_ms")
    shown = f"> {reply.heard}\n{reply.text}" if reply.heard else reply.text
    output.result({name: getattr(reply, name) for name in names}, shown or "No words were heard.")
    if reply.outcome == "failed":
        raise UserError(reply.problem or "The turn failed. See `inglenook logs`.")
    if reply.problem:
        output.note(reply.problem)


def say(
    text: inputs.Text = None,
    lines: inputs.Lines = None,
    out: inputs.Out = None,
    voice: inputs.Voice = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only rewrite the text.")] = False,
    _: output.Json = False,
) -> None:
    """Send text through the voice chain."""
    texts = inputs.read_texts(text, lines, _MAX_SAY)
    _home, config = inputs.load_home()
    if dry_run:
        for one in texts:
            _show_said(one, split_for_speech(one, config), voice=None)
        return
    inputs.check_out(out, lines)
    home, sound = inputs.running_home(), bytearray()
    for one in texts:
        pieces = split_for_speech(one, config)
        pcm, backend = asyncio.run(synthesise_pieces(home, pieces, voice))
        sound += pcm if out else b""
        _show_said(one, pieces, backend)
    if out:
        write_speech(out, bytes(sound))


async def _take_turn(home: Home, question: str | bytes) -> SpokenReply:
    async with local_client(home) as client:
        if isinstance(question, str):
            return await client.ask(question)
        return await client.ask_aloud(question)


def _show_said(text: str, pieces: list[str], voice: str | None) -> None:
    spoken = " ".join(pieces)
    shown = f"{voice}: {spoken}" if voice else spoken
    output.result({"text": text, "spoken": spoken, "voice": voice}, shown)
