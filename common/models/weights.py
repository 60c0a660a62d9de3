"""Reading a model in the Transformers format, with no torch."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 - teaches numpy bfloat16
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Tensor = NDArray[np.float32]


def read_tensors(folder: Path) -> dict[str, Tensor]:
    tensors = load_file(folder / "model.safetensors")
    return {name: tensor.astype(np.float32, copy=False) for name, tensor in tensors.items()}


def read_json(file: Path) -> Any:
    return json.loads(file.read_bytes())


def tokens_by_id(tokenizer: Any) -> list[str]:
    """The vocabulary of a parsed `tokenizer.json`, in the order of its ids."""
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    return [tokens[number] for number in range(len(tokens))]
