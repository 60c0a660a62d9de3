"""Runs ONNX models so that they can be cancelled, and share the cores and memory well."""

from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from common.audio import Samples
from common.bus.jobs import Job
from common.runtime import hardware

Tensors = dict[str, NDArray[Any]]


def open_session(weights: Path, *, spins: bool = True) -> onnxruntime.InferenceSession:
    """Loads a model. One that runs beside the language model should not have `spins`."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = hardware.inference_threads()
    # Threads that spin hold their cores between operations, and let them go as soon as a run ends.
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spins)))
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # With the weights outside it, the arena holds one run's scratch and can be given back.
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    # Planned reuse keeps buffers alive for longer, and no two sentences have the same shape.
    options.enable_mem_pattern = options.enable_mem_reuse = False
    options.log_severity_level = 4  # faults are raised anyway, and a cancelled run is not one
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])


def run(session: onnxruntime.InferenceSession, inputs: Tensors, job: Job) -> Samples:
    """Runs the model, and returns its first output."""
    return next(iter(run_for_all(session, inputs, job).values())).ravel()


def run_for_all(
    session: onnxruntime.InferenceSession, inputs: Tensors, job: Job, *, free_scratch: bool = True
) -> Tensors:
    """Runs the model, and returns its outputs by name. Cancelling `job` stops it at once.

    Without `free_scratch`, the session keeps its scratch memory for the next run.
    """
    names = [one.name for one in session.get_outputs()]
    options = onnxruntime.RunOptions()
    if free_scratch:
        options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    job.on_cancel(lambda: setattr(options, "terminate", True))
    try:
        return dict(zip(names, session.run(names, inputs, options), strict=True))
    finally:
        job.checkpoint()  # a run that was stopped raises an error of no particular kind
