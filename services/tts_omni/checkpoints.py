"""Loads a folder of OmniVoice weights, without letting the package go to the hub."""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch
from omnivoice import OmniVoice
from safetensors import safe_open

CODEC = "audio_tokenizer"


def load_model(folder: Path, codec: Path, device: str) -> Any:
    """Loads the model in `folder` with the given codec, since a fine-tune has none."""
    kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
    if kind != "omnivoice":
        raise ValueError(f"it is a {kind} model, and not OmniVoice")
    dtype = torch.float32 if device == "cpu" else torch.float16
    with tempfile.TemporaryDirectory() as whole:
        for file in folder.iterdir():
            if file.is_file():
                Path(whole, file.name).symlink_to(file.absolute())
        Path(whole, CODEC).symlink_to(codec.absolute())
        model = OmniVoice.from_pretrained(whole, device_map=device, dtype=dtype)
    # The loader would leave a missing layer with random weights.
    with safe_open(folder / "model.safetensors", "pt") as stored:
        if missing := dict(model.llm.named_parameters("llm")).keys() - stored.keys():
            raise ValueError(f"it has no {min(missing)}")
    return model
