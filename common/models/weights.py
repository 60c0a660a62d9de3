"""Reads a model in the Transformers format, without torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 - teaches numpy bfloat16
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Tensor = NDArray[np.float32]


def read_tensors(folder: Path) -> Iterator[tuple[str, Tensor]]:
    """Yields one tensor at a time, since a whole model in float32 may not fit in memory."""
    with safe_open(folder / "model.safetensors", "numpy") as file:
        for name in file.keys():  # noqa: SIM118 - it is no mapping
            yield name, file.get_tensor(name).astype(np.float32, copy=False)


def read_json(file: Path) -> Any:
    return json.loads(file.read_bytes())


def tokens_by_id(tokenizer: Any) -> list[str]:
    """The vocabulary of a parsed `tokenizer.json`, in the order of its ids."""
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    return [tokens[number] for number in range(len(tokens))]
