"""The `voice list`, `use`, `test` and `remove` commands."""

import asyncio
import importlib
from contextlib import closing, suppress
from typing import Annotated, Any

import typer

from common.bus.requester import RequestFailed
from common.config.reader import load_config
from common.config.settings import Config
from common.config.writer import set_keys
from common.lang.en.phrases import SAMPLE
from common.messages.gateway import BackendReport, TryVoice, VoiceTried
from common.models import store
from common.protocol import MAX_QUESTION
from common.registry import BASE_VOICE_SERVICE
from common.runtime.errors import UserError
from common.runtime.extras import install_advice
from common.speech.built_in_voices import base_voices
from common.speech.voice_library import (
    CHECKPOINT,
    DEFAULT,
    FamilyVoice,
    VoiceLibrary,
    is_built_in,
    normalise_name,
)
from common.storage.home import Home
from inglenook.cli import inputs, output
from inglenook.cli.models import new_fetcher
from inglenook.clients import call_service, split_for_speech, synthesise_pieces
from inglenook.voices.usage import HOUSEHOLD, users_by_voice
from inglenook.wav import write_speech
from services.gateway.auth.devices import Devices

_TEST_TIMEOUT_S = 300.0


def list_voices(_: output.Json = False) -> None:
    """List the family's voices and the built-in ones, and who has each."""
    home, config = inputs.load_home()
    library, used_by, rows = VoiceLibrary(home), users_by_voice(home, config), []
    for name in [*library.names(), DEFAULT, *base_voices(home, config)]:
        try:
            rows.append(describe(home, library.get(name)) | {"used_by": used_by.get(name, [])})
        except UserError as error:
            output.note(str(error))
    shown = [
        {
            "voice": row["name"],
            "made from": ", ".join(row["parts"]),
            "used by": ", ".join(row["used_by"]) or None,
        }
        for row in rows
    ]
    output.results(rows, output.table(shown))


def use(
    name: str,
    device: Annotated[str, typer.Option(help="Only this device: its name or number.")] = "",
    _: output.Json = False,
) -> None:
    """Choose the household's voice, or one device's. For a device, "default" undoes that."""
    home, config = inputs.load_home()
    voice = VoiceLibrary(home).get(normalise_name(name))
    stored, whom = "" if voice.name == DEFAULT else voice.name, "The household"
    with closing(Devices(home)) as devices:
        chosen = devices.find(device) if device else None
        prepare_base(home, config, voice.base)
        if chosen:
            devices.set_voice(chosen.id, stored)
            whom = chosen.name
        else:
            set_keys(home.config_file, {"voice.name": stored})
    what = "the household's voice" if chosen and not stored else f"the voice {voice.name}"
    output.result({"name": voice.name, "device": chosen and chosen.id}, f"{whom} has {what}.")
    load_and_check(home, config, voice, is_used=True)


def test(
    name: Annotated[str, typer.Argument(show_default="the household's")] = "",
    text: Annotated[str, typer.Option(help="What the sample says.")] = SAMPLE,
    out: inputs.Out = None,
    _: output.Json = False,
) -> None:
    """Test each link of the chain in a voice, which also ends a rest, and say a sample."""
    home = inputs.running_home()
    config = load_config(home.config_file)
    voice = VoiceLibrary(home).get(name or config.voice.name)
    words = inputs.checked_text(text, MAX_QUESTION)
    inputs.check_out(out)
    prepare_base(home, config, voice.base)
    reports = _test_voice(home, voice, every=True)
    rows = [report.model_dump(exclude={"voice"}) for report in reports]
    lines = [
        f"{report.link}: {report.problem or f'good; a second of speech takes {report.pace} s'}"
        for report in reports
    ]
    pcm, backend = asyncio.run(synthesise_pieces(home, split_for_speech(words, config), voice.name))
    if out:
        write_speech(out, pcm)
    where = f"is in {out}" if out else "can be saved with --out"
    lines.append(f"The sample was said by {backend}, and {where}.")
    output.result({"name": voice.name, "voice": backend, "links": rows}, "\n".join(lines))
    if voice.custom_backends and backend not in voice.custom_backends:
        raise UserError(f"{voice.name} could not speak, so {backend} stood in.")


def remove(name: str, _: output.Json = False) -> None:
    """Delete a voice, with its recording and its models. Whoever had it gets the usual one."""
    home, name = Home.from_env(), normalise_name(name)
    config, library = load_config(home.config_file), VoiceLibrary(home)
    if is_built_in(name):
        raise UserError(f"{name} is built in, and cannot be removed.")
    if name not in library.names():
        library.get(name)  # raises the "no such voice" error
    if HOUSEHOLD in users_by_voice(home, config).get(name, []):
        set_keys(home.config_file, {"voice.name": ""})
    with closing(Devices(home)) as devices:
        for device in devices.all():
            if devices.voice_of(device.id) == name:
                devices.set_voice(device.id, "")
    library.remove(name)
    output.result({"removed": name}, f"Removed {name}.")


def describe(home: Home, voice: FamilyVoice) -> dict[str, Any]:
    is_tuned = bool(voice.stamp) and (VoiceLibrary(home).folder(voice) / CHECKPOINT).exists()
    clone = "fine-tune" if is_tuned else "description" if voice.description else "recording"
    parts = [*([clone] if voice.words else []), *(["RVC model"] if voice.rvc else [])]
    fields = voice.model_dump(exclude={"format", "stamp"})
    return fields | {"parts": parts or ["built in"]}


def prepare_base(home: Home, config: Config, typed: str) -> str:
    """Makes one of Kokoro's voices ready to speak, and returns its name."""
    if not (base := typed.strip().lower()):
        return ""
    if BASE_VOICE_SERVICE not in config.services:
        raise UserError(f'{base} is a Kokoro voice. Add "kokoro" to voice.chain.')
    model = store.best_installed(BASE_VOICE_SERVICE, home, config)
    model = model or new_fetcher(home, config).ensure(BASE_VOICE_SERVICE)
    if base not in (known := base_voices(home, config)):
        raise UserError(f"Kokoro has no voice {base}. Give one of: {', '.join(known)}.")
    # Imported only here, so that no other command waits for Kokoro's libraries.
    loader = importlib.import_module(f"services.{BASE_VOICE_SERVICE}.loader")
    loader.prepare(home, config, model, output.note, anew=False, voice=base)
    return base


def load_and_check(home: Home, config: Config, voice: FamilyVoice, *, is_used: bool) -> None:
    """Loads the voice if it is in use, and reports anything that stops it from speaking."""
    missing = [backend for backend in voice.custom_backends if backend not in config.chain]
    for backend in missing:
        is_installed = getattr(config, f"tts_{backend}").python
        fix = f'Add "{backend}" to voice.chain.' if is_installed else install_advice(backend)
        output.note(f"tts_{backend} is not set up to speak it. {fix}")
    if is_used:
        with suppress(RequestFailed):  # a house that is down loads it at its next start
            for report in _test_voice(home, voice, every=False):
                if report.problem and report.link not in missing:
                    output.note(f"{report.link} is passed over. {report.problem}")


def _test_voice(home: Home, voice: FamilyVoice, *, every: bool) -> list[BackendReport]:
    request = TryVoice(voice=voice.name, every=every, deadline_s=_TEST_TIMEOUT_S)
    return call_service(home, "gateway", request, VoiceTried).links
