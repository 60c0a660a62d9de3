"""Writes Whisper's derived files."""

from pathlib import Path

from common.models.derived import DerivedFiles, write_arrays
from common.storage.files import write_atomically
from services.stt.derive.graphs import DecoderGraph, EncoderGraph
from services.stt.derive.weights import CTranslate2Weights
from services.stt.onnx_runner import embeddings_file


def install(derived: DerivedFiles, file: Path) -> None:
    weights = CTranslate2Weights(file)
    write_atomically(derived.graph("encoder"), EncoderGraph(weights).graph.serialise())
    write_atomically(derived.graph("decoder"), DecoderGraph(weights).graph.serialise())
    embeddings, steps = weights.quantised("decoder/embeddings/weight")
    write_atomically(embeddings_file(derived), embeddings.tobytes())
    places = weights["decoder/position_encodings/encodings"]
    write_arrays(derived.tables, {"steps": steps, "places": places})
