"""Reads CTranslate2's `model.bin`, for which it has a writer but no reader in Python."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

_LAYOUT = (6, "WhisperSpec", 3)  # the file's version, and the specification with its revision
_TYPES = (np.float32, np.int8, np.int16, np.int32, np.float16, ml_dtypes.bfloat16)
_LARGEST = 127


class CTranslate2Weights:
    """A model's arrays by name. Indexing returns them as float32."""

    def __init__(self, file: Path) -> None:
        self._arrays: dict[str, NDArray[Any]] = {}
        with file.open("rb") as stream:
            if (_number(stream, "I"), _text(stream), _number(stream, "I")) != _LAYOUT:
                raise ValueError("it is in another version of CTranslate2's format")
            for _ in range(_number(stream, "I")):
                name = _text(stream)
                shape = [_number(stream, "I") for _ in range(_number(stream, "B"))]
                kind = _TYPES[_number(stream, "B")]
                data = stream.read(_number(stream, "I"))
                self._arrays[name] = np.frombuffer(data, kind).reshape(shape)
            for _ in range(_number(stream, "I")):
                alias, name = _text(stream), _text(stream)
                self._arrays[alias] = self._arrays[name]
                if (scale := self._arrays.get(f"{name}_scale")) is not None:
                    self._arrays[f"{alias}_scale"] = scale

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        array = self._arrays[name].astype(np.float32)
        if (scale := self._arrays.get(f"{name}_scale")) is not None:
            array /= scale.reshape(-1, *[1] * (array.ndim - 1))
        return array

    def quantised(self, name: str) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        """A matrix in eight bits, and the step of each row."""
        matrix = self[name]
        steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(_LARGEST)
        return np.rint(matrix / steps[:, None]).astype(np.int8), steps

    def layers(self, side: str) -> list[str]:
        found = {name.split("/")[1] for name in self._arrays if name.startswith(f"{side}/layer_")}
        return [f"{side}/layer_{at}" for at in range(len(found) - 1)]  # less `layer_norm`


def _number(stream: BinaryIO, kind: str) -> int:
    return int(struct.unpack(kind, stream.read(struct.calcsize(kind)))[0])


def _text(stream: BinaryIO) -> str:
    return stream.read(_number(stream, "H"))[:-1].decode()
