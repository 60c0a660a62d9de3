"""The `voice add` and `voice design` commands."""

import shlex
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from common.audio import VOICE_RATE, to_pcm
from common.config.settings import Config
from common.protocol import MAX_QUESTION
from common.runtime.errors import UserError
from common.speech.voice_library import (
    MAX_PITCH,
    FamilyVoice,
    RvcSettings,
    VoiceLibrary,
    is_built_in,
    normalise_name,
)
from common.storage.home import Home
from inglenook.cli import inputs, output
from inglenook.cli.models import new_fetcher
from inglenook.cli.voice.manage import describe, load_and_check, prepare_base
from inglenook.voices import assets
from inglenook.voices.description import as_instruction
from inglenook.voices.sources import VoiceSources, classify_sources
from inglenook.voices.usage import users_by_voice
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
    home, config = inputs.load_home()
    library = VoiceLibrary(home)
    sources, existing = classify_sources(files or []), _existing_or_new(library, name)
    is_cloned = bool(sources.recording or sources.checkpoint)
    if not files and not (existing.stamp and (base or pitch is not None or index_rate is not None)):
        raise UserError("Give a recording, an RVC .pth with its .index, or a fine-tune's folder.")
    if text and not sources.recording:
        raise UserError("--text corrects the words of a recording. Give that as well.")
    _check_overwrite(existing, clip=is_cloned, model=bool(sources.model), replace=replace)
    changes: dict[str, Any] = {
        "base": prepare_base(home, config, base) or existing.base,
        "rvc": _rvc_settings(existing, sources, pitch, index_rate),
    }
    with library.drafting(existing) as draft:
        folder = library.folder(draft)
        if sources.model:
            assets.save_rvc(home, config, folder, sources.model, sources.index)
        if sources.recording:
            pcm, changes["words"] = _extract_clip(home, config, sources.recording, text)
            assets.save_clip(folder, pcm)
        if files:
            changes["agreed_at"] = _confirm_agreement(agreed)
        if is_cloned:
            changes["description"] = ""
            assets.save_checkpoint(folder, sources.checkpoint)
        if sources.checkpoint and not sources.recording:
            assets.save_clip(folder, assets.generate_sample(home, config, folder, ""))
            changes["words"] = assets.SAMPLE_WORDS
        library.save(voice := draft.model_copy(update=changes))
    _report_saved(home, config, voice)


def design(
    name: str,
    description: str,
    out: inputs.Out = None,
    base: Base = "",
    replace: Replace = False,
    _: output.Json = False,
) -> None:
    """Draw a speaker from a description, such as "female, elderly, british accent", and keep it."""
    home, config = inputs.load_home()
    library = VoiceLibrary(home)
    existing, instruction = _existing_or_new(library, name), as_instruction(description)
    _check_overwrite(existing, clip=True, model=False, replace=replace)
    inputs.check_out(out)
    changes = {"words": assets.SAMPLE_WORDS, "description": instruction}
    changes["base"] = prepare_base(home, config, base) or existing.base
    with library.drafting(existing) as draft:
        folder = library.folder(draft)
        assets.save_checkpoint(folder, None)
        assets.save_clip(folder, pcm := assets.generate_sample(home, config, folder, instruction))
        library.save(voice := draft.model_copy(update=changes))
    if out:
        write_speech(out, pcm)
    _report_saved(home, config, voice)


def _existing_or_new(library: VoiceLibrary, typed: str) -> FamilyVoice:
    if is_built_in(name := normalise_name(typed)):
        raise UserError(f"Names such as {name} belong to the built-in voices. Choose another.")
    return library.get(name) if name in library.names() else FamilyVoice(name=name)


def _check_overwrite(existing: FamilyVoice, *, clip: bool, model: bool, replace: bool) -> None:
    has_clone, has_model = clip and existing.words, model and existing.rvc
    if (has_clone or has_model) and not replace:
        taken = "a clone" if has_clone else "an RVC model"
        raise UserError(f"{existing.name} already has {taken}. Add --replace, or use another name.")


def _rvc_settings(
    existing: FamilyVoice, sources: VoiceSources, pitch: int | None, index_rate: float | None
) -> RvcSettings | None:
    given = {"pitch": pitch, "index_rate": index_rate}
    given = {key: value for key, value in given.items() if value is not None}
    if not (sources.model or existing.rvc):
        if given:
            raise UserError("--pitch and --index-rate are for an RVC model. Give its .pth as well.")
        return None
    if index_rate is not None and not 0 <= index_rate <= 1:  # "nan" passes the option's own check
        raise UserError("Give --index-rate a number from 0 to 1.")
    return (existing.rvc or RvcSettings()).model_copy(update=given)


def _extract_clip(home: Home, config: Config, recording: Path, typed: str) -> tuple[bytes, str]:
    # Imported only here, so that no other command waits for FFmpeg and ONNX Runtime.
    from inglenook.voices.clip import choose_clip
    from inglenook.voices.decoding import decode
    from inglenook.voices.transcript import checked_transcript, transcribe_clip

    typed = typed and inputs.checked_text(typed, MAX_QUESTION, "--text")
    clip = choose_clip(*decode(recording), str(recording))
    heard = transcribe_clip(home, config, new_fetcher(home, config), clip)
    words = checked_transcript(heard, typed, clip, str(recording))
    output.note(f'Using {len(clip) / VOICE_RATE:.1f} s of it: "{words}"')
    return to_pcm(clip), words


def _confirm_agreement(agreed: bool) -> str:
    if not agreed:
        output.note(
            "Has this speaker, or their parent if they are a child, agreed to have their voice "
            "copied and used in this house? [y/N]"
        )
        if sys.stdin is None or sys.stdin.readline().strip().lower() not in ("y", "yes"):
            fix = "Once the speaker agrees, answer y, or add --agreed."
            raise UserError(f"Nothing was saved. {fix}")
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _report_saved(home: Home, config: Config, voice: FamilyVoice) -> None:
    command = f"inglenook voice use {shlex.quote(voice.name)}"
    is_used = voice.name in users_by_voice(home, config)
    next_step = "It applies from the next turn." if is_used else f"`{command}` turns it on."
    output.result(describe(home, voice), f"Saved {voice.name}. {next_step}")
    load_and_check(home, config, voice, is_used=is_used)
