"""Classifies the files that a voice is made from."""

import json
from dataclasses import dataclass
from pathlib import Path

from common.runtime.errors import UserError

CHECKPOINT_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")

_KINDS = {".pth": "model", ".pt": "model", ".index": "index"}
_UNSUPPORTED = {
    ".zip": "Unpack it, and give the .pth and .index files inside.",
    ".onnx": "Give the .pth that it was exported from.",
    ".ckpt": "Give a recording, an RVC .pth, or an OmniVoice checkpoint's folder.",
    ".safetensors": "For OmniVoice, give the folder that holds it.",
}


@dataclass(frozen=True)
class VoiceSources:
    """The files given to `voice add`, by kind."""

    recording: Path | None = None
    checkpoint: Path | None = None
    model: Path | None = None
    index: Path | None = None


def classify_sources(paths: list[Path]) -> VoiceSources:
    found: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise UserError(f"There is nothing at {path}. Check the path.")
        if path.is_file() and (fix := _UNSUPPORTED.get(path.suffix.lower())):
            raise UserError(f"{path} is not a kind of file that a voice is made from. {fix}")
        kind = "checkpoint" if path.is_dir() else _KINDS.get(path.suffix.lower(), "recording")
        if kind in found:
            raise UserError(f"A voice has one {kind}. Give either {found[kind]} or {path}.")
        found[kind] = path
    if "checkpoint" in found:
        _check_checkpoint(found["checkpoint"])
    if "index" in found and "model" not in found:
        raise UserError(f"{found['index']} is only an index. Give its .pth as well.")
    return VoiceSources(**found)


def _check_checkpoint(folder: Path) -> None:
    fix = "Give the folder that OmniVoice's training saved, or an RVC voice's own files."
    if missing := [name for name in CHECKPOINT_FILES if not (folder / name).is_file()]:
        raise UserError(
            f"{folder} has no {missing[0]}, so it is not an OmniVoice checkpoint. {fix}"
        )
    try:
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
    except (ValueError, AttributeError):
        raise UserError(f"{folder / 'config.json'} is damaged. Copy it again.") from None
    if kind != "omnivoice":
        raise UserError(f"{folder} holds a {kind} model, which is not supported. {fix}")
