"""Checks an RVC model and its index, and writes the copy of the model that is kept.

    python -m services.tts_rvc.validate MODEL COPY [INDEX]

A refusal is the last line of stdout, with exit status 2. The package itself loads a model of
another kind without a word, and then makes noise.
"""

import math
import sys
from pathlib import Path
from typing import Any

import faiss
import torch
from infer_rvc_python.lib.infer_pack import models

from common.models.torch_models import require_safe_torch
from common.runtime.errors import UserError, one_line

_WIDTHS = {"v1": 256, "v2": 768}
_RATES = {"32k": 32_000, "40k": 40_000, "48k": 48_000}
_CONFIG_ENTRIES = 18
_UPSAMPLING, _SPEAKERS, _RATE = 12, 15, 17
_FRAMES_A_SECOND = 100
_NEIGHBOURS = 8
_GET_ONE = "Use an RVC v1 or v2 voice with the HiFi-GAN vocoder and the ContentVec embedder."


def read_model(file: Path) -> dict[str, Any]:
    try:
        saved = torch.load(file, map_location="cpu", weights_only=True)
    except Exception:
        raise UserError(
            f"{file} is damaged, or holds more than weights and so could run code. "
            "Download or export it again."
        ) from None
    if isinstance(saved, dict) and "model" in saved and "weight" not in saved:
        raise UserError(
            f"{file} is a training checkpoint. Use the small .pth that RVC saves in its weights "
            "folder, or export one there."
        )
    if not (isinstance(saved, dict) and {"weight", "config"} <= saved.keys()):
        raise UserError(f"{file} is not an RVC voice. {_GET_ONE}")
    kinds = {"version": _WIDTHS, "vocoder": ["HiFi-GAN"], "embedder_model": ["contentvec"]}
    for field, supported in kinds.items():
        if saved.get(field) and str(saved[field]) not in supported:
            what = field.removesuffix("_model")
            raise UserError(
                f"{file} has the {what} {saved[field]}, which is not supported. {_GET_ONE}"
            )
    try:
        return _checked(saved)
    except Exception as error:
        raise UserError(
            f"{file} is of an unsupported kind ({one_line(error)}). {_GET_ONE}"
        ) from None


def _checked(saved: dict[str, Any]) -> dict[str, Any]:
    config, version = list(saved["config"]), saved.get("version") or "v1"
    has_pitch = int(saved.get("f0", 1))
    if len(config) != _CONFIG_ENTRIES:
        raise ValueError(f"its config has {len(config)} entries")
    config[_RATE] = _RATES.get(config[_RATE], config[_RATE])  # merged models name it
    if math.prod(config[_UPSAMPLING]) * _FRAMES_A_SECOND != config[_RATE]:
        raise ValueError("its rate does not match its layers")
    weights = {_older_name(name): tensor for name, tensor in saved["weight"].items()}
    config[_SPEAKERS] = len(weights["emb_g.weight"])
    kind = f"SynthesizerTrnMs{_WIDTHS[version]}NSFsid{'' if has_pitch else '_nono'}"
    network = getattr(models, kind)(*config, is_half=False)
    del network.enc_q  # only training uses it
    for name, expected in network.state_dict().items():
        if name not in weights or weights[name].shape != expected.shape:
            raise ValueError(f"{name} is missing, or has another shape")
        if not weights[name].isfinite().all():
            raise ValueError("some of its weights are not numbers")
    return {"weight": weights, "config": config, "f0": has_pitch, "version": version}


def _older_name(name: str) -> str:
    """Returns a weight's older name. The package skips the names that newer trainers use."""
    for part, older in enumerate(("weight_g", "weight_v")):
        name = name.replace(f"parametrizations.weight.original{part}", older)
    return name


def check_index(file: Path, version: str) -> None:
    try:
        index = faiss.read_index(str(file))
        if index.ntotal:
            index.reconstruct_n(0, 1)
    except RuntimeError:
        raise UserError(
            f"{file} is not an RVC index. Download it again, or leave it out."
        ) from None
    if index.ntotal < _NEIGHBOURS:
        raise UserError(f"{file} is empty. Use the index whose name starts with added_.")
    if index.d != _WIDTHS[version]:
        raise UserError(f"{file} is not for a {version} model. Use the index that came with it.")


def main(model: str, copy: str, index: str = "") -> None:
    try:
        require_safe_torch()
        checked = read_model(Path(model))
        if index:
            check_index(Path(index), checked["version"])
    except UserError as error:
        print(error)
        sys.exit(2)
    torch.save(checked, copy)


if __name__ == "__main__":
    main(*sys.argv[1:])
