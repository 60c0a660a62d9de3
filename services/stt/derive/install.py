"""Writing the derived files."""

from pathlib import Path

import numpy as np

from common import onnx
from common.bus.jobs import Job
from common.files import write_atomically
from common.messages import Request
from common.models.derived import Derived, write_arrays
from services.stt.derive.graphs import Decoder, Encoder
from services.stt.derive.weights import Weights
from services.stt.quick import QUIET_STRIDE, embeddings_file
from services.stt.runner import ENDING_FRAMES, Frontend


def install(parts: Derived, file: Path) -> None:
    weights = Weights(file)
    write_atomically(parts.graph("encoder"), Encoder(weights).graph.serialise())
    write_atomically(parts.graph("decoder"), Decoder(weights).graph.serialise())
    embeddings, steps = weights.in_bytes("decoder/embeddings/weight")
    write_atomically(embeddings_file(parts), embeddings.tobytes())
    places = weights["decoder/position_encodings/encodings"]
    encoder = onnx.open_session(parts.graph("encoder"))
    inputs = {one.name: places[None, :0] for one in encoder.get_inputs()}
    inputs["features"] = Frontend(file.parent).features(np.zeros(0, np.float32))[None]
    silence = onnx.run_for_all(encoder, inputs, Job(Request()))
    quiet = {
        name.replace("own", "quiet"): frames[:, ::QUIET_STRIDE]
        for name, frames in silence.items()
        if name.startswith("own")
    }
    ending = silence["encoded"][:, -ENDING_FRAMES:]
    write_arrays(parts.tables, {"steps": steps, "places": places, "ending": ending, **quiet})
