"""Converts a model of the SmolLM2 family from the Transformers format to a GGUF file."""

from pathlib import Path
from typing import Any

import gguf

from common.models.weights import Tensor, read_json, read_tensors, tokens_by_id

_Kind = gguf.GGMLQuantizationType

# A narrower model is quick enough in eight bits, and has no accuracy to spare for four.
_LEAST_WIDTH_FOR_FOUR_BITS = 2048


def convert(source: Path, target: Path) -> Path:
    shape = read_json(source / "config.json")
    tokenizer = read_json(source / "tokenizer.json")
    if not _is_smollm(shape, tokenizer):
        raise ValueError("only SmolLM2 can be converted, so give another model as a GGUF file")
    kind = _Kind.Q4_0 if shape["hidden_size"] >= _LEAST_WIDTH_FOR_FOUR_BITS else _Kind.Q8_0
    weights = target / f"model-{kind.name}.gguf"
    writer = gguf.GGUFWriter(weights, "llama")
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{kind.name}"])
    _describe_network(writer, shape)
    _describe_tokenizer(writer, shape, tokenizer)
    writer.add_chat_template(read_json(source / "tokenizer_config.json")["chat_template"])
    _add_tensors(writer, shape, source, kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return weights


def _is_smollm(shape: Any, tokenizer: Any) -> bool:
    # With another family's way of splitting text, a model would load and then talk nonsense.
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    splits_alike = [step["type"] for step in steps] == ["Digits", "ByteLevel"]
    return splits_alike and shape.get("model_type") == "llama" and not shape.get("rope_scaling")


def _describe_network(writer: gguf.GGUFWriter, shape: Any) -> None:
    writer.add_vocab_size(shape["vocab_size"])
    writer.add_context_length(shape["max_position_embeddings"])
    writer.add_block_count(shape["num_hidden_layers"])
    writer.add_embedding_length(shape["hidden_size"])
    writer.add_feed_forward_length(shape["intermediate_size"])
    writer.add_head_count(shape["num_attention_heads"])
    writer.add_head_count_kv(shape["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(shape["rms_norm_eps"])
    writer.add_rope_freq_base(shape["rope_theta"])
    writer.add_rope_dimension_count(shape["hidden_size"] // shape["num_attention_heads"])


def _describe_tokenizer(writer: gguf.GGUFWriter, shape: Any, tokenizer: Any) -> None:
    tokens = tokens_by_id(tokenizer)
    special = {added["content"] for added in tokenizer["added_tokens"] if added["special"]}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(shape["bos_token_id"])
    writer.add_eos_token_id(shape["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_tensors(writer: gguf.GGUFWriter, shape: Any, source: Path, kind: _Kind) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape["num_hidden_layers"])
    heads = {"q_proj": shape["num_attention_heads"], "k_proj": shape["num_key_value_heads"]}
    for name, tensor in read_tensors(source):
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if gguf_name is None:
            raise ValueError(f"it has an unknown tensor, {name}")
        if count := heads.get(name.split(".")[-2]):
            tensor = _interleave_halves(tensor, count)
        if tensor.ndim == 1:
            writer.add_tensor(gguf_name, tensor)
        else:
            # The embeddings also score each next token, where four bits cost the most.
            stored = _Kind.Q8_0 if gguf_name == "token_embd.weight" else kind
            writer.add_tensor(gguf_name, gguf.quantize(tensor, stored), raw_dtype=stored)


def _interleave_halves(weight: Tensor, heads: int) -> Tensor:
    """Transformers rotates a head's two halves together, and llama.cpp its neighbouring rows."""
    halves = weight.reshape(heads, 2, -1, weight.shape[1])
    return halves.transpose(0, 2, 1, 3).reshape(weight.shape)
