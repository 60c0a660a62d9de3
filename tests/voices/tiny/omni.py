"""Run in OmniVoice's environment: a tiny model with random weights, and a fine-tune of it."""

import shutil
import sys
from pathlib import Path

import tokenizers
import torch
import transformers
from omnivoice import OmniVoice, OmniVoiceConfig


def save_language_model(folder):
    llm = {
        "model_type": "qwen3",
        "vocab_size": 1100,
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "head_dim": 16,
    }
    OmniVoice(OmniVoiceConfig(llm_config=llm)).save_pretrained(folder)
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    bytewise = tokenizers.Tokenizer(
        tokenizers.models.BPE({byte: at for at, byte in enumerate(alphabet)}, [])
    )
    bytewise.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel()
    marks = [
        f"<|{part}_{end}|>" for part in ("lang", "instruct", "text") for end in ("start", "end")
    ]
    bytewise.add_special_tokens(["<|denoise|>", *marks])
    transformers.PreTrainedTokenizerFast(tokenizer_object=bytewise).save_pretrained(folder)


def save_codec(folder):
    ratios = [8, 5, 4, 2, 3]
    acoustic = transformers.DacConfig(
        encoder_hidden_size=4,
        decoder_hidden_size=64,
        hidden_size=16,
        downsampling_ratios=ratios,
        upsampling_ratios=ratios,
    )
    semantic = transformers.HubertConfig(
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        conv_dim=[8] * 7,
    )
    config = transformers.HiggsAudioV2TokenizerConfig(
        acoustic_model_config=acoustic, semantic_model_config=semantic, target_bandwidths=[2]
    )
    codec = transformers.HiggsAudioV2TokenizerModel(config)
    # As it is first made, it decodes every token to silence.
    for name, tensor in codec.state_dict().items():
        if name.endswith("codebook.embed"):
            tensor.normal_()
        elif name.startswith("acoustic_decoder") and name.endswith("weight") and tensor.dim() == 3:
            torch.nn.init.xavier_normal_(tensor)
    codec.save_pretrained(folder)
    transformers.DacFeatureExtractor(sampling_rate=24_000, hop_length=960).save_pretrained(folder)


if __name__ == "__main__":
    root = Path(sys.argv[1])
    torch.manual_seed(1)
    save_language_model(root / "omni")
    save_codec(root / "omni" / "audio_tokenizer")
    save_language_model(root / "fine-tune")
    (root / "fine-tune" / "optimizer.bin").write_bytes(bytes(100))
    shutil.copytree(root / "fine-tune", root / "cut-short")
    weights = root / "cut-short" / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
