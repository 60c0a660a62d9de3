"""Measures which size of language model this machine's CPU and memory can run."""

import platform
import time
from contextlib import suppress

import numpy as np
import psutil
from pydantic import BaseModel

from common.runtime import hardware
from common.runtime.process_record import ProcessRecord
from common.storage.files import write_atomically
from common.storage.home import Home

# For each profile: the gigabytes of its weights, the tokens a second that it must reach, and the
# gigabytes that all the services then need. Speech takes about 3.5 tokens a second, and the voice
# needs the same cores. The larger model is worth its wait only with plenty to spare.
_REQUIREMENTS: dict[hardware.Profile, tuple[float, float, float]] = {
    "strong": (2.4, 14, 5.5),
    "light": (1.05, 6, 3.5),
}

_LAYERS, _WIDTH, _BLOCK = 8, 8192, 32  # 270 MB, which is more than any cache holds
_RUNS = 12
_LLAMA_SHARE = 0.75  # llama.cpp's speed relative to this benchmark, measured on one Xeon


class Capacity(BaseModel):
    """A machine's measured speed and free memory."""

    machine: str
    weights_gb_a_second: float  # a model reads all of its weights for each token
    free_gb: float

    @property
    def profile(self) -> hardware.Profile:
        for profile, (weights_gb, tokens, memory_gb) in _REQUIREMENTS.items():
            if self.weights_gb_a_second / weights_gb >= tokens and self.free_gb >= memory_gb:
                return profile
        return "tiny"


def measure_capacity(home: Home, *, anew: bool = False) -> Capacity:
    """Returns the saved result if there is one, so that a busy moment cannot change the model."""
    file, memory = home.models / "capacity.json", psutil.virtual_memory()
    machine = f"{platform.machine()}, {hardware.cores()} cores, {memory.total / 1e9:.0f} GB"
    with suppress(OSError, ValueError):
        saved = Capacity.model_validate_json(file.read_bytes())
        if saved.machine == machine and not anew:
            return saved
    free_gb = (memory.available + _services_memory_bytes(home)) / 1e9
    found = Capacity(machine=machine, weights_gb_a_second=_measure_speed(), free_gb=free_gb)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, found.model_dump_json())
    return found


def _services_memory_bytes(home: Home) -> int:
    """Returns the memory that running services hold, which a restart would free."""
    with suppress(psutil.Error):
        if supervisord := ProcessRecord.read(home, "supervisord").process():
            return sum(one.memory_info().rss for one in supervisord.children(recursive=True))
    return 0


def _measure_speed() -> float:
    """Returns gigabytes of weights a second, timing a vector times four-bit matrices."""
    # Imported only here, so that no later start waits for them.
    import onnxruntime

    from common.models.graph import Graph

    graph, blocks = Graph(), _WIDTH // _BLOCK
    x = graph.input("x", [1, _WIDTH])
    settings = {"K": _WIDTH, "N": _WIDTH, "bits": 4, "block_size": _BLOCK, "accuracy_level": 4}
    for layer in range(_LAYERS):
        weights = np.full((_WIDTH, blocks, _BLOCK // 2), layer, np.uint8)
        scales = np.full(_WIDTH * blocks, 1 / _WIDTH, np.float32)
        x = graph.op("com.microsoft.MatMulNBits", x, weights, scales, **settings)
    graph.output("y", x)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = hardware.cores()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph.serialise(), options, ["CPUExecutionProvider"])
    times = []
    for _ in range(_RUNS):
        began = time.process_time()  # CPU time, so other programs do not affect it
        session.run(None, {"x": np.ones((1, _WIDTH), np.float32)})
        times.append((time.process_time() - began) / hardware.cores())
    return _LLAMA_SHARE * _LAYERS * _WIDTH**2 / 2 / 1e9 / min(times)
