"""Turns sentences into vectors, so that similar meanings have a high cosine."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from common.models.store import Model

Vectors = NDArray[np.float32]

_MAX_TOKENS = 128  # as MiniLM was trained
_MAX_CHARACTERS = 2_000


class SentenceEncoder:
    """Runs the MiniLM sentence encoder on ONNX Runtime. It is thread-safe."""

    def __init__(self, model: Model) -> None:
        # Imported only here, so that a brain that has restarted answers its skills sooner.
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a sentence takes a few milliseconds
        options.enable_cpu_mem_arena = False
        with model.loading():
            self._session = onnxruntime.InferenceSession(
                str(model.weights), options, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(str(model.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)

    def encode(self, sentences: Sequence[str]) -> Vectors:
        """Returns a unit vector for each sentence, so that a dot product is a cosine."""
        # One at a time: with 8-bit weights, a vector would depend on the rest of its batch.
        means = np.array([self._mean(one) for one in sentences], np.float32)
        vectors: Vectors = means / np.linalg.norm(means, axis=1, keepdims=True)
        return vectors

    def _mean(self, sentence: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(sentence[:_MAX_CHARACTERS]).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        mean: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean
