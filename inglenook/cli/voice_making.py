"""`voice add` and `voice design`."""

import shlex
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from common.audio import VOICE_RATE, to_pcm
from common.config.reader import load_config
from common.config.settings import Config
from common.protocol import MAX_QUESTION
from common.runtime.errors import UserError
from common.speech.voice_library import (
    MAX_PITCH,
    FamilyVoice,
    RvcSettings,
    VoiceLibrary,
    is_built_in,
    plain_name,
)
from common.storage.home import Home
from inglenook.cli import inputs, output
from inglenook.cli.models import new_fetcher
from inglenook.cli.voice_using import describe, prepare_base, settle_in
from inglenook.voices import workshop
from inglenook.voices.description import as_instruction
from inglenook.voices.sources import Sources, sort_sources
from inglenook.voices.users import users
from inglenook.wav import write_speech

Replace = Annotated[bool, typer.Option("--replace", help="Replace a part that it already has.")]
Base = Annotated[
    str, typer.Option(help="The Kokoro voice that RVC starts from, and that stands in.")
]


def add(
    name: str,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...")] = None,
    agreed: Annotated[
        bool, typer.Option("--agreed", "--yes", "-y", help="The speaker has agreed to it.")
    ] = False,
    text: Annotated[str, typer.Option(help="The recording's words, if they were misheard.")] = "",
    pitch: Annotated[
        int | None, typer.Option(min=-MAX_PITCH, max=MAX_PITCH, help="RVC's shift, in semitones.")
    ] = None,
    index_rate: Annotated[
        float | None, typer.Option(min=0, max=1, help="How far RVC leans on its index.")
    ] = None,
    base: Base = "",
    replace: Replace = False,
    _: output.Json = False,
) -> None:
    """Add a voice, or add to one: a recording, an RVC .pth and .index, or a fine-tune's folder."""
    home = Home.from_env()
    config, library = load_config(home.config_file), VoiceLibrary(home)
    sources, earlier = sort_sources(files or []), _earlier(library, name)
    is_cloned = bool(sources.recording or sources.checkpoint)
    if not files and not (earlier.stamp and (base or pitch is not None or index_rate is not None)):
        raise UserError("Give a recording, an RVC .pth with its .index, or a fine-tune's folder.")
    if text and not sources.recording:
        raise UserError("--text corrects the words of a recording. Give that as well.")
    _check_room(earlier, clip=is_cloned, model=bool(sources.model), replace=replace)
    changes: dict[str, Any] = {
        "base": prepare_base(home, config, base) or earlier.base,
        "rvc": _rvc_settings(earlier, sources, pitch, index_rate),
    }
    with library.drafting(earlier) as draft:
        folder = library.folder(draft)
        if sources.model:
            workshop.put_rvc(home, config, folder, sources.model, sources.index)
        if sources.recording:
            pcm, changes["words"] = _take_clip(home, config, sources.recording, text)
            workshop.put_clip(folder, pcm)
        if files:
            changes["agreed_at"] = _confirm_agreement(agreed)
        if is_cloned:
            changes["description"] = ""
            workshop.put_checkpoint(folder, sources.checkpoint)
        if sources.checkpoint and not sources.recording:
            workshop.put_clip(folder, workshop.draw_speaker(home, config, folder, ""))
            changes["words"] = workshop.SAMPLE_WORDS
        library.save(voice := draft.model_copy(update=changes))
    _announce(home, config, voice)


def design(
    name: str,
    description: str,
    out: inputs.Out = None,
    base: Base = "",
    replace: Replace = False,
    _: output.Json = False,
) -> None:
    """Draw a speaker from a description, such as "female, elderly, british accent", and keep it."""
    home = Home.from_env()
    config, library = load_config(home.config_file), VoiceLibrary(home)
    earlier, instruction = _earlier(library, name), as_instruction(description)
    _check_room(earlier, clip=True, model=False, replace=replace)
    inputs.check_out(out)
    changes = {"words": workshop.SAMPLE_WORDS, "description": instruction}
    changes["base"] = prepare_base(home, config, base) or earlier.base
    with library.drafting(earlier) as draft:
        folder = library.folder(draft)
        workshop.put_checkpoint(folder, None)
        workshop.put_clip(folder, pcm := workshop.draw_speaker(home, config, folder, instruction))
        library.save(voice := draft.model_copy(update=changes))
    if out:
        write_speech(out, pcm)
    _announce(home, config, voice)


def _earlier(library: VoiceLibrary, typed: str) -> FamilyVoice:
    if is_built_in(name := plain_name(typed)):
        raise UserError(f"Names such as {name} belong to the built-in voices. Choose another.")
    return library.get(name) if name in library.names() else FamilyVoice(name=name)


def _check_room(earlier: FamilyVoice, *, clip: bool, model: bool, replace: bool) -> None:
    taken = "a clone" if clip and earlier.words else "an RVC model" if model and earlier.rvc else ""
    if taken and not replace:
        raise UserError(f"{earlier.name} already has {taken}. Add --replace, or use another name.")


def _rvc_settings(
    earlier: FamilyVoice, sources: Sources, pitch: int | None, index_rate: float | None
) -> RvcSettings | None:
    given = {"pitch": pitch, "index_rate": index_rate}
    given = {key: value for key, value in given.items() if value is not None}
    if not (sources.model or earlier.rvc):
        if given:
            raise UserError("--pitch and --index-rate are for an RVC model. Give its .pth as well.")
        return None
    if index_rate is not None and not 0 <= index_rate <= 1:  # "nan" passes the option's own check
        raise UserError("Give --index-rate a number from 0 to 1.")
    return (earlier.rvc or RvcSettings()).model_copy(update=given)


def _take_clip(home: Home, config: Config, recording: Path, typed: str) -> tuple[bytes, str]:
    # Imported only here, so that no other command waits for FFmpeg and ONNX Runtime.
    from inglenook.voices.clip import choose_clip
    from inglenook.voices.decoding import decode
    from inglenook.voices.transcript import hear, settle_words

    typed = typed and inputs.checked(typed, MAX_QUESTION, "--text")
    clip = choose_clip(*decode(recording), str(recording))
    heard = hear(home, config, new_fetcher(home, config), clip)
    words = settle_words(heard, typed, clip, str(recording))
    output.complain(f'Using {len(clip) / VOICE_RATE:.1f} s of it: "{words}"')
    return to_pcm(clip), words


def _confirm_agreement(agreed: bool) -> str:
    if not agreed:
        output.complain(
            "Has this speaker, or their parent if they are a child, agreed to have their voice "
            "copied and used in this house? [y/N]"
        )
        if sys.stdin is None or sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError(
                "Nothing was saved. Once the speaker agrees, answer y, or add --agreed."
            )
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _announce(home: Home, config: Config, voice: FamilyVoice) -> None:
    command = f"inglenook voice use {shlex.quote(voice.name)}"
    is_used = voice.name in users(home, config)
    next_step = "It applies from the next turn." if is_used else f"`{command}` turns it on."
    output.result(describe(home, voice), f"Saved {voice.name}. {next_step}")
    settle_in(home, config, voice, is_used=is_used)
