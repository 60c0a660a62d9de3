"""Converts Whisper from the Transformers format to CTranslate2, with 8-bit weights.

CTranslate2's own converter needs torch. This one fills in the same model specification.
"""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec

from common.models.weights import Tensor, read_json, read_tensors, tokens_by_id

_TIMESTAMP_STEP_S = 0.02


def convert(source: Path, target: Path) -> Path:
    shape = read_json(source / "config.json")
    if shape.get("model_type") != "whisper":
        raise ValueError("it is not a Whisper model")
    sizes = "encoder_layers", "encoder_attention_heads", "decoder_layers", "decoder_attention_heads"
    spec = WhisperSpec(*(shape[size] for size in sizes))
    builder = _SpecBuilder(dict(read_tensors(source)))
    builder.encoder(spec.encoder)
    builder.decoder(spec.decoder)

    tokens = tokens_by_id(read_json(source / "tokenizer.json"))
    timestamps = range(shape["vocab_size"] - len(tokens))
    spec.register_vocabulary(tokens + [f"<|{n * _TIMESTAMP_STEP_S:.2f}|>" for n in timestamps])

    generation = read_json(source / "generation_config.json")
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())

    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)
    return target / "model.bin"


class _SpecBuilder:
    def __init__(self, tensors: dict[str, Tensor]) -> None:
        self._tensors = {name.removeprefix("model."): tensor for name, tensor in tensors.items()}

    def encoder(self, spec: Any) -> None:
        self._linear(spec.conv1, "encoder.conv1")
        self._linear(spec.conv2, "encoder.conv2")
        self._stack(spec, "encoder")

    def decoder(self, spec: Any) -> None:
        self._stack(spec, "decoder")
        embeddings = self._tensors["decoder.embed_tokens.weight"]
        spec.embeddings.weight = spec.projection.weight = embeddings
        for number, layer in enumerate(spec.layer):
            name = f"decoder.layers.{number}.encoder_attn"
            query, key_value, out = layer.attention.linear
            self._linear(query, f"{name}.q_proj")
            self._linear(key_value, f"{name}.k_proj", f"{name}.v_proj")
            self._linear(out, f"{name}.out_proj")
            self._norm(layer.attention.layer_norm, f"{name}_layer_norm")

    def _stack(self, spec: Any, side: str) -> None:
        """What the encoder and the decoder have alike."""
        spec.position_encodings.encodings = self._tensors[f"{side}.embed_positions.weight"]
        self._norm(spec.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(spec.layer):
            name = f"{side}.layers.{number}"
            fused, out = layer.self_attention.linear
            self._linear(fused, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
            self._linear(out, f"{name}.self_attn.out_proj")
            self._norm(layer.self_attention.layer_norm, f"{name}.self_attn_layer_norm")
            self._linear(layer.ffn.linear_0, f"{name}.fc1")
            self._linear(layer.ffn.linear_1, f"{name}.fc2")
            self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")

    def _linear(self, spec: Any, *names: str) -> None:
        """Stacks the named layers into one. Whisper's key projections have no bias."""
        weights = [self._tensors[f"{name}.weight"] for name in names]
        biases = [
            self._tensors.get(f"{name}.bias", np.zeros(len(weight), np.float32))
            for name, weight in zip(names, weights, strict=True)
        ]
        spec.weight = np.concatenate(weights) if len(weights) > 1 else weights[0]
        spec.bias = np.concatenate(biases)

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma = self._tensors[f"{name}.weight"]
        spec.beta = self._tensors[f"{name}.bias"]
