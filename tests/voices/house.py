"""A home with the real libraries and tiny models. As a program, it sets one up for a benchmark."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

from common.config.settings import Config
from common.models import store
from common.storage.home import Home
from deploy.environments import folder_of
from tests.support import recordings
from tests.support.stack import CONFIG, Stack

BUILD = Path(__file__).parents[2] / "build" / "environments"
_MAKERS = sorted((Path(__file__).parent / "tiny").glob("*.py"))


def python_of(extra):
    return folder_of(Home.at(BUILD, BUILD), extra) / "bin" / "python"


def tiny_models():
    """They are made again when their makers change."""
    digest = hashlib.sha256(b"".join(maker.read_bytes() for maker in _MAKERS)).hexdigest()
    folder = BUILD / "tiny"
    if not (folder / digest).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        kokoro = store.require("tts_kokoro", Home.from_env(), Config()).weights
        for maker in _MAKERS:
            subprocess.run([python_of(maker.stem), "-P", maker, folder, kokoro], check=True)
        (folder / digest).touch()
    return folder


def settings(**changes):
    """Lines of config. A double underscore in a keyword is a dot."""
    tiny = tiny_models()
    usual = {
        "tts_omni__python": python_of("omni"),
        "tts_omni__model": tiny / "omni",
        "tts_rvc__python": python_of("rvc"),
        "tts_rvc__model": tiny / "rvc",
        "tts_rvc__pitch_method": "pm",  # a random RMVPE would find no real pitch
    }
    lines = (usual | changes).items()
    return CONFIG + "".join(
        f"{key.replace('__', '.')} = {json.dumps(value, default=str)}\n" for key, value in lines
    )


def add_voices(stack):
    """The household has mum, with a clone and an RVC model. Dad has only an RVC model."""
    tiny, root = tiny_models(), stack.home.config_file.parent
    recording = recordings.save(root / "mum.m4a", recordings.spoken())
    rvc = tiny / "v2-40k.pth", tiny / "added_v2.index"
    stack.json("voice", "add", "mum", recording, *rvc, "--agreed")
    stack.json("voice", "add", "dad", tiny / "v1-32k.pth", "--agreed")
    stack.json("voice", "use", "mum")


if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve()
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()
    with Stack(root) as stack:
        stack.home.config_file.write_text(settings())
        add_voices(stack)
