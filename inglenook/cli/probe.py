"""The `probe` commands, which each test one service by itself."""

import asyncio
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from common.audio import VOICE_RATE
from common.bus.requester import Requester
from common.lang.en.rewrite import to_spoken
from common.messages import Reply, Request
from common.messages.brain import Answer, Think
from common.messages.stt import Transcribe, Transcript
from common.messages.tts import Convert, Speech, SpeechPart, Synthesise
from common.messages.vad import FindSpeech, SpeechFound
from common.messages.worker import CheckHealth, Heartbeat
from common.network.llm_client import open_llm
from common.protocol import MAX_QUESTION, MAX_UTTERANCE_S, Ping, Pong
from common.registry import OPTIONAL_SERVICES, SERVICES
from common.runtime.errors import UserError
from common.speech.lengths import seconds_of
from common.speech.voice_library import VoiceLibrary
from common.storage.home import Home
from inglenook.cli import inputs, output
from inglenook.clients import gateway_url, local_client
from inglenook.wav import read_speech, write_speech
from services.brain.llm.chat import ChatClient

R = TypeVar("R", bound=Reply)

_MAX_RECORDING_S = 600  # what one bus message holds
_DEADLINE_S = 600.0

Recordings = Annotated[list[Path], typer.Argument(metavar="FILE...", show_default=False)]

app = typer.Typer(help="Try one service by itself.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def vad(files: Recordings, _: output.Json = False) -> None:
    """Find the speech in recordings."""
    for file, pcm in _read_each(files):
        found, _ms = _call("vad", FindSpeech(pcm=pcm), SpeechFound)
        spans = ", ".join(f"{start:.2f}-{end:.2f} s" for start, end in found.spans)
        output.result({"file": file, "speech": found.spans}, f"{file}: {spans or 'no speech'}")


@app.command()
def stt(
    files: Recordings,
    exact: Annotated[bool, typer.Option("--exact", help="faster-whisper's ordinary path.")] = False,
    _: output.Json = False,
) -> None:
    """Transcribe recordings."""
    for file, pcm in _read_each(files):
        request = Transcribe(pcm=pcm, mode="exact" if exact else "final")
        heard, ms = _call("stt", request, Transcript)
        fields = {"file": file, "text": heard.text, "ms": ms}
        output.result(fields, f"{file}: {heard.text} ({ms} ms)")


@app.command()
def brain(
    text: inputs.Text = None,
    lines: inputs.Lines = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Call no model or network, and change nothing.")
    ] = False,
    _: output.Json = False,
) -> None:
    """Show how a question is routed and answered."""
    for question in inputs.read_texts(text, lines, MAX_QUESTION):
        request = Think(text=question, commit=not dry_run)
        answer, _ms = _call("brain", request, Answer)
        if answer.problem:
            raise UserError(answer.problem)
        fields = answer.model_dump(include={"route", "action", "args", "ok"})
        shown = f"{answer.action or answer.route}: {answer.text or question}"
        output.result({"text": question, **fields, "reply": answer.text}, shown)


@app.command()
def llm(text: str, _: output.Json = False) -> None:
    """Put text to the language model, with no persona."""
    asyncio.run(_complete(inputs.checked_text(text, MAX_QUESTION)))


@app.command()
def gateway(_: output.Json = False) -> None:
    """Sign in on the socket, and time a ping."""
    asyncio.run(_ping(inputs.running_home()))


def _voice_probe(service: str) -> Callable[..., None]:
    def speak(
        text: str,
        out: inputs.Out = None,
        exact: Annotated[bool, typer.Option("--exact", help="The published model.")] = False,
        voice: inputs.Voice = "",
        _: output.Json = False,
    ) -> None:
        """Speak text in this voice alone."""
        home, config = inputs.load_home()
        words = to_spoken(inputs.checked_text(text, MAX_QUESTION), config.home.pronounce)
        spoken = inputs.checked_text(words, 2 * MAX_QUESTION)
        inputs.check_out(out)
        parts: list[tuple[bytes, int]] = []

        def keep(part: Reply, ms: int) -> None:
            if isinstance(part, SpeechPart | Speech):
                parts.append((part.pcm, ms))

        chosen = VoiceLibrary(home).get(voice or config.voice.name)
        clone = chosen.name if chosen.words or voice else ""
        name = clone if service in OPTIONAL_SERVICES else chosen.base
        request = Synthesise(text=spoken, exact=exact, stream=True, voice=name)
        keep(*_call(service, request, Speech, keep))
        pcm, first_ms, ms = b"".join(part for part, _ in parts), parts[0][1], parts[-1][1]
        _show_speech(pcm, out, first_ms, ms)

    return speak


for _spec in SERVICES.values():
    if _spec.voice and not _spec.voice.converts:
        app.command(_spec.name)(_voice_probe(_spec.name))


@app.command("tts_rvc")
def tts_rvc(
    file: Path, out: inputs.Out = None, voice: inputs.Voice = "", _: output.Json = False
) -> None:
    """Convert a recording with a voice's RVC model."""
    inputs.check_out(out, file)
    pcm = read_speech(file, MAX_UTTERANCE_S, VOICE_RATE)
    home, config = inputs.load_home()
    request = Convert(pcm=pcm, voice=VoiceLibrary(home).get(voice or config.voice.name).name)
    speech, ms = _call("tts_rvc", request, Speech)
    _show_speech(speech.pcm, out, ms, ms)


def _show_speech(pcm: bytes, out: Path | None, first_ms: int, ms: int) -> None:
    if out:
        write_speech(out, pcm)
    seconds = round(seconds_of(pcm), 3)
    fields = {"first_audio_ms": first_ms, "ms": ms, "seconds": seconds}
    output.result(fields, f"{seconds} s of speech in {ms} ms, starting at {first_ms} ms")


def _read_each(files: list[Path]) -> Iterator[tuple[str, bytes]]:
    """Yields each recording. Unreadable files are reported, and fail the command at the end."""
    failed = False
    for file in files:
        try:
            yield str(file), read_speech(file, _MAX_RECORDING_S)
        except UserError as error:
            output.note(str(error))
            failed = True
    if failed:
        raise typer.Exit(1)


def _call(
    service: str,
    request: Request,
    expect: type[R],
    on_chunk: Callable[[Reply, int], None] = lambda _chunk, _ms: None,
) -> tuple[R, int]:
    home, asked = inputs.running_home(), request.model_copy(update={"deadline_s": _DEADLINE_S})

    async def call() -> tuple[R, int]:
        async with Requester(home, service) as requester:
            # So that connecting is not timed.
            await requester.call(CheckHealth(), Heartbeat)
            began = time.monotonic()
            reply = await requester.call(asked, expect, lambda one: on_chunk(one, _ms_since(began)))
            return reply, _ms_since(began)

    return asyncio.run(call())


async def _complete(text: str) -> None:
    home, config = inputs.load_home()
    reply, first_token_ms = "", None
    async with open_llm(home, config.llm) as http:
        began = time.monotonic()
        async for delta in ChatClient(http, config.llm).stream([{"role": "user", "content": text}]):
            if delta.text and not reply:
                first_token_ms = _ms_since(began)
            reply += delta.text
    times = {"first_token_ms": first_token_ms, "ms": _ms_since(began)}
    output.result({"text": text, "reply": reply, **times}, reply)


async def _ping(home: Home) -> None:
    async with local_client(home, patience_s=0) as client:
        began = time.monotonic()
        await client.send(Ping())
        while not isinstance(await client.receive(), Pong):
            pass
        url, ms = gateway_url(home), _ms_since(began)
    output.result({"url": url, "ms": ms}, f"{url} answered in {ms} ms")


def _ms_since(began: float) -> int:
    return round((time.monotonic() - began) * 1000)
