"""`ask` and `say`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from common.bus.requester import Requester
from common.client import Reply
from common.config import Config
from common.config_reader import load_config
from common.errors import UserError
from common.home import Home
from common.messages import Speech, Synthesise
from common.protocol import MAX_QUESTION, MAX_UTTERANCE_S
from common.speech.pieces import cut
from common.speech.rewrite import for_the_ear
from inglenook.cli import inputs, output
from inglenook.cli.access import own_client
from inglenook.wav import read_speech, write_speech

_MAX_SAY = 20_000  # characters; about twenty minutes of speech
_PIECE_S = 60.0  # for every link in turn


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
        read_speech(wav, MAX_UTTERANCE_S) if wav else inputs.checked(text or "", MAX_QUESTION)
    )
    inputs.check_out(out, wav)
    reply = asyncio.run(_take_turn(inputs.running_home(), question))
    if out:
        write_speech(out, reply.pcm)
    names = ("heard", "text", "route", "outcome", "voice", "first_audio_ms")
    shown = (
        f"> {reply.heard}\n{reply.text}" if reply.heard else reply.text or "No words were heard."
    )
    output.result({name: getattr(reply, name) for name in names}, shown)
    if reply.problem and reply.outcome != "failed":
        output.complain(reply.problem)
    if reply.outcome == "failed":
        raise UserError(reply.problem or "The turn failed. See `inglenook logs`.")


def say(
    text: inputs.Text = None,
    lines: inputs.Lines = None,
    out: inputs.Out = None,
    voice: inputs.Voice = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only rewrite the text.")] = False,
    _: output.Json = False,
) -> None:
    """Send text through the voice chain."""
    texts = inputs.texts(text, lines, _MAX_SAY)
    config = load_config(Home.from_env().config_file)
    if dry_run:
        for one in texts:
            _show_said(one, spoken_pieces(one, config), voice=None)
        return
    inputs.check_out(out, lines)
    home, sound = inputs.running_home(), bytearray()
    for one in texts:
        pieces = spoken_pieces(one, config)
        pcm, link = asyncio.run(voice_pieces(home, pieces, voice))
        sound += pcm if out else b""
        _show_said(one, pieces, link)
    if out:
        write_speech(out, bytes(sound))


async def _take_turn(home: Home, question: str | bytes) -> Reply:
    async with own_client(home) as client:
        if isinstance(question, str):
            return await client.ask(question)
        return await client.ask_aloud(question)


async def voice_pieces(home: Home, pieces: list[str], voice: str) -> tuple[bytes, str | None]:
    """Their sound from the gateway's chain, and the link that said the first."""
    voiced: list[Speech] = []
    async with Requester(home, "gateway") as chain:
        for piece in pieces:
            last = voiced[-1].link if voiced else ""
            request = Synthesise(text=piece, voice=voice, not_above=last, deadline_s=_PIECE_S)
            voiced.append(await chain.call(request, Speech))
    return b"".join(piece.pcm for piece in voiced), voiced[0].link if voiced else None


def spoken_pieces(text: str, config: Config) -> list[str]:
    pieces = cut(text, first_at_clause=False)
    return list(filter(None, (for_the_ear(piece, config.home.pronounce) for piece in pieces)))


def _show_said(text: str, pieces: list[str], voice: str | None) -> None:
    spoken = " ".join(pieces)
    shown = f"{voice}: {spoken}" if voice else spoken
    output.result({"text": text, "spoken": spoken, "voice": voice}, shown)
