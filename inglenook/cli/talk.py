"""`ask` and `say`."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated

import typer

from common.bus.requester import Requester
from common.config import Config, load_config
from common.errors import UserError
from common.home import Home
from common.messages import Synthesise
from common.protocol import MAX_QUESTION, MAX_UTTERANCE_S
from common.speech.chain import VoiceChain
from common.speech.pieces import cut
from common.speech.rewrite import for_the_ear
from inglenook.cli import inputs, output
from inglenook.cli.access import own_client
from inglenook.client import Reply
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
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only rewrite the text.")] = False,
    _: output.Json = False,
) -> None:
    """Send text through the voice chain."""
    texts = inputs.texts(text, lines, _MAX_SAY)
    config = load_config(Home.from_env().config_file)
    if dry_run:
        for one in texts:
            _show_said(one, _spoken_pieces(one, config), voice=None)
        return
    inputs.check_out(out, lines)
    asyncio.run(_speak(inputs.running_home(), config, texts, out))


async def _take_turn(home: Home, question: str | bytes) -> Reply:
    async with own_client(home) as client:
        if isinstance(question, str):
            return await client.ask(question)
        return await client.ask_aloud(question)


async def _speak(home: Home, config: Config, texts: list[str], out: Path | None) -> None:
    pcm = bytearray()
    async with AsyncExitStack() as stack:
        names = config.voice_services
        chain = VoiceChain([await stack.enter_async_context(Requester(home, one)) for one in names])
        for text in texts:
            pieces = _spoken_pieces(text, config)
            voiced = [await chain.speak(Synthesise(text=piece)) for piece in pieces]
            if out:
                pcm += b"".join(piece.pcm for piece in voiced)
            _show_said(text, pieces, voiced[0].voice if voiced else None)
    if out:
        write_speech(out, bytes(pcm))


def _spoken_pieces(text: str, config: Config) -> list[str]:
    pieces = cut(text, first_at_clause=False)
    return list(filter(None, (for_the_ear(piece, config.home.pronounce) for piece in pieces)))


def _show_said(text: str, pieces: list[str], voice: str | None) -> None:
    spoken = " ".join(pieces)
    shown = f"{voice}: {spoken}" if voice else spoken
    output.result({"text": text, "spoken": spoken, "voice": voice}, shown)
