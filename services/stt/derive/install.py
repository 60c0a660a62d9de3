"""Writing the derived files."""

from pathlib import Path

from common.models.derived import DerivedFiles, write_arrays
from common.storage.files import write_atomically
from services.stt.derive.graphs import Decoder, Encoder
from services.stt.derive.weights import Weights
from services.stt.quick import embeddings_file


def install(parts: DerivedFiles, file: Path) -> None:
    weights = Weights(file)
    write_atomically(parts.graph("encoder"), Encoder(weights).graph.serialise())
    write_atomically(parts.graph("decoder"), Decoder(weights).graph.serialise())
    embeddings, steps = weights.in_bytes("decoder/embeddings/weight")
    write_atomically(embeddings_file(parts), embeddings.tobytes())
    places = weights["decoder/position_encodings/encodings"]
    write_arrays(parts.tables, {"steps": steps, "places": places})
