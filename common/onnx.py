"""An ONNX Runtime session that shares the machine well."""

from pathlib import Path

import onnxruntime

from common import hardware


def open_session(weights: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = hardware.inference_threads()
    # Threads that spin between operations take the cores from the other stages.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The arena would keep the memory of the longest sentence for ever.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    options.log_severity_level = 4  # faults are raised anyway, and a cancelled run is not one
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
