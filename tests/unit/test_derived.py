"""Files that are made once from a model, and models that they cannot be made from."""

import errno

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from common.bus.jobs import Job
from common.config.settings import Config, KokoroSection
from common.messages import Request
from common.models import store
from common.models.derived import DerivedFiles
from common.models.graph import Graph
from common.speech.voices import StreamingVoice
from common.storage.home import Home
from services.tts_kokoro import loader


@pytest.fixture
def weights(tmp_path):
    (file := tmp_path / "model.bin").write_bytes(b"1")
    return file


def test_they_are_made_once_and_again_for_new_weights_or_a_repair(home, weights):
    made = []

    def ensure(anew=False):
        parts = DerivedFiles.of(home, weights)
        assert not parts.ensure(parts.tables, lambda: made.append(parts.tables.touch()), anew=anew)
        return len(made)

    assert [ensure(), ensure(), ensure(anew=True)] == [1, 1, 2]
    weights.write_bytes(b"22")
    assert ensure() == 3
    assert len(list(home.models.rglob("tables.npz"))) == 1


def test_a_full_disk_leaves_no_graph_and_is_tried_again(home, weights):
    parts = DerivedFiles.of(home, weights)

    def make():
        parts.graph("half").touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    assert "No space" in parts.ensure(parts.tables, make, anew=False)
    assert not parts.graph("half").exists()
    assert parts.ensure(parts.tables, parts.tables.touch, anew=False) is None


@pytest.fixture
def other_kokoro(tmp_path):
    """It takes Kokoro's inputs and gives a sound, but is one operation long."""
    real = store.require("tts_kokoro", Home.at(tmp_path, Home.from_env().models), Config())
    graph = Graph()
    graph.input("speed", [1])
    graph.output("waveform", graph.op("Abs", graph.input("style", [1, 256])))
    model = onnx.load_from_string(graph.serialise())
    model.graph.input.append(helper.make_tensor_value_info("input_ids", TensorProto.INT64, None))
    onnx.save(model, file := tmp_path / "other.onnx")
    return store.Model(real.candidate, real.folder, file)


def test_a_kokoro_of_another_layout_speaks_as_it_is_and_says_so(home, other_kokoro):
    voice, problem = loader.load(home, Config(), other_kokoro)
    assert not isinstance(voice, StreamingVoice)
    assert np.any(voice.synthesise("Hello.", Job(Request())))
    assert problem.startswith("Kokoro does not stream")
    assert "not laid out as expected" in problem
    notes = []
    assert loader.prepare(home, Config(), other_kokoro, notes.append, anew=False) == problem
    assert notes == []


def test_one_key_turns_streaming_off(home, other_kokoro):
    config = Config(tts_kokoro=KokoroSection(stream=False))
    voice, problem = loader.load(home, config, other_kokoro)
    assert (isinstance(voice, StreamingVoice), problem) == (False, None)
    assert not (home.models / "derived").exists()
