"""Run in Kokoro's environment: the real weights, moved from ONNX to a torch checkpoint."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import torch

CONFIG = {
    "vocab": {},
    "n_token": 178,
    "hidden_dim": 512,
    "style_dim": 128,
    "n_layer": 3,
    "max_dur": 50,
    "dropout": 0.2,
    "text_encoder_kernel_size": 5,
    "n_mels": 80,
    "plbert": {
        "hidden_size": 768,
        "num_attention_heads": 12,
        "intermediate_size": 2048,
        "max_position_embeddings": 512,
        "num_hidden_layers": 12,
    },
    "istftnet": {
        "upsample_kernel_sizes": [20, 12],
        "upsample_rates": [10, 6],
        "upsample_initial_channel": 512,
        "gen_istft_hop_size": 5,
        "gen_istft_n_fft": 20,
        "resblock_kernel_sizes": [3, 7, 11],
        "resblock_dilation_sizes": [[1, 3, 5]] * 3,
    },
}


def module_of(node):
    """From a name such as /encoder/text_encoder/cnn.0/cnn.0.0/Conv."""
    steps = node.name.split("/")[2:-1]
    kept = [
        one
        for one, after in zip(steps, [*steps[1:], ""], strict=True)
        if not after.startswith(f"{one}.")
    ]
    return re.sub(r"^(?=F0|N[._]|shared)", "predictor.", ".".join(kept))


def lstm_weights(inputs, recurrent, biases):
    for direction, suffix in enumerate(("l0", "l0_reverse")):
        parts = inputs[direction], recurrent[direction], *np.split(biases[direction], 2)
        for name, part in zip(("weight_ih", "weight_hh", "bias_ih", "bias_hh"), parts, strict=True):
            entry, output, forget, cell = np.split(part, 4)
            yield f"{name}_{suffix}", np.concatenate([entry, forget, cell, output])


def weights_of(graph):
    stored = {one.name: onnx.numpy_helper.to_array(one) for one in graph.initializer}
    for name, array in stored.items():
        if name.startswith(("encoder.", "decoder.")):
            yield name.partition(".")[2], array
    for node in graph.node:
        second = node.input[1] if len(node.input) > 1 else ""
        if node.op_type == "LSTM":
            for name, array in lstm_weights(*(stored[one] for one in node.input[1:4])):
                yield f"{module_of(node)}.{name}", array
        elif second.startswith("onnx::MatMul"):
            yield f"{module_of(node)}.weight", stored[second].T
        elif node.op_type.startswith("Conv") and second.startswith("/") and second in stored:
            yield f"{module_of(node)}.weight_v", stored[second]
            yield (
                f"{module_of(node)}.weight_g",
                np.sqrt((stored[second] ** 2).sum((1, 2), keepdims=True)),
            )


if __name__ == "__main__":
    folder = Path(sys.argv[1]) / "kokoro"
    folder.mkdir()
    parts = defaultdict(dict)
    for name, array in weights_of(onnx.load(sys.argv[2]).graph):
        part, _, rest = name.partition(".")
        parts[part][f"module.{rest}"] = torch.tensor(array)  # as in the published file
    torch.save(dict(parts), folder / "kokoro-v1_0.pth")
    (folder / "config.json").write_text(json.dumps(CONFIG))
