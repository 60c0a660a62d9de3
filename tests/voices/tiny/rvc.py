"""Run in RVC's environment: random weights, in each kind of file that people have."""

import os
import sys
from pathlib import Path

import faiss
import numpy as np
import torch
from infer_rvc_python.lib.infer_pack import models
from infer_rvc_python.lib.rmvpe import E2E
from infer_rvc_python.main import HubertModelWithFinalProj
from transformers import HubertConfig

WIDTHS = {"v1": 256, "v2": 768}
UPSAMPLING = {
    32: ([10, 8, 2, 2], [20, 16, 4, 4]),
    40: ([10, 10, 2, 2], [16, 16, 4, 4]),
    48: ([12, 10, 2, 2], [24, 20, 4, 4]),
}


class RunsCode:
    def __init__(self, proof):
        self.proof = proof

    def __reduce__(self):
        return os.mkdir, (str(self.proof),)


def voice(version, khz, f0=1):
    rates, kernels = UPSAMPLING[khz]
    config = [1025, 32, 8, 8, 16, 2, 1, 3, 0, "1", [3], [[1, 3, 5]], rates, 32, kernels, 1, 8]
    config.append(khz * 1000)
    kind = f"SynthesizerTrnMs{WIDTHS[version]}NSFsid{'' if f0 else '_nono'}"
    network = getattr(models, kind)(*config, is_half=False)
    del network.enc_q
    weights = network.state_dict()
    if f0:  # so that the pitch that it is given can be measured in what comes out
        weights["dec.m_source.l_linear.weight"].fill_(10)
        for name in ("dec.m_source.l_linear.bias", "dec.ups.3.weight_g", "dec.ups.3.bias"):
            weights[name].zero_()
        weights["dec.noise_convs.3.bias"].zero_()
    saved = {"weight": {name: one.half() for name, one in weights.items()}, "config": config}
    return saved | {"f0": f0, "sr": f"{khz}k"} | ({"version": version} if version == "v2" else {})


def save_index(file, width, *, filled=True):
    vectors = np.random.default_rng(1).normal(size=(400, width)).astype(np.float32)
    index = faiss.index_factory(width, "IVF2,Flat")
    index.train(vectors)
    if filled:
        index.add(vectors)
    faiss.write_index(index, str(file))


def save_encoders(folder):
    config = HubertConfig(
        num_hidden_layers=1, intermediate_size=16, conv_dim=[8] * 7, num_conv_pos_embeddings=4
    )
    HubertModelWithFinalProj(config).save_pretrained(folder / "hubert_base")
    torch.save(E2E(4, 1, (2, 2)).state_dict(), folder / "rmvpe.pt")


def save_odd_ones(root):
    usual = voice("v2", 40)
    newer_names = {
        name.replace("weight_g", "parametrizations.weight.original0").replace(
            "weight_v", "parametrizations.weight.original1"
        ): tensor
        for name, tensor in usual["weight"].items()
    }
    no_vocoder = {name: one for name, one in usual["weight"].items() if "dec.ups" not in name}
    files = {
        "no-pitch": voice("v2", 40, f0=0),
        "newer-names": usual | {"weight": newer_names, "vocoder": "HiFi-GAN"},
        "refinegan": usual | {"vocoder": "RefineGAN"},
        "spin": usual | {"embedder_model": "spin"},
        "no-vocoder": usual | {"weight": no_vocoder},
        "G_2333333": {"model": usual["weight"], "iteration": 1},
        "runs-code": usual | {"info": RunsCode(root / "code-was-run")},
    }
    for name, saved in files.items():
        torch.save(saved, root / f"{name}.pth")


if __name__ == "__main__":
    root = Path(sys.argv[1])
    torch.manual_seed(1)
    save_encoders(root / "rvc")
    save_odd_ones(root)
    for version, width in WIDTHS.items():
        save_index(root / f"added_{version}.index", width)
        for khz in UPSAMPLING:
            torch.save(voice(version, khz), root / f"{version}-{khz}k.pth")
    save_index(root / "trained_v2.index", 768, filled=False)
