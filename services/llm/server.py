"""Starts the llama.cpp server, from the owner's `llama-server` or the `xllamacpp` binding."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from common.runtime import hardware

# Each slot has a context of its own, so answers in flight cannot overflow one another's.
_SLOTS = 3
_SMALL_SLOT, _LARGE_SLOT = 1280, 2560  # tokens
_LARGE_MODEL_BYTES = 2e9  # a machine that carries one has the memory, and the speed to read more
# While a batch is read, no other answer gets a token, and an abandoned prompt cannot stop.
_CPU_BATCH = 16
_REUSED_TOKENS = 16  # cached runs this long are moved up when older turns are dropped
_ALL_LAYERS = 999
_LOG_ERRORS = 1  # it warns of every answer that is cut off


@dataclass(frozen=True)
class ServerSettings:
    """The settings that both ways of starting the server share."""

    weights: Path
    host: str  # or the path of a Unix socket
    on_gpu: bool
    can_quantise_keys: bool  # whether the key cache may be kept in eight bits
    saved_slots: Path
    port: int = 0

    @property
    def gpu_layers(self) -> int:
        return _ALL_LAYERS if self.on_gpu else 0

    @property
    def context(self) -> int:
        is_roomy = self.on_gpu or self.weights.stat().st_size > _LARGE_MODEL_BYTES
        return _SLOTS * (_LARGE_SLOT if is_roomy else _SMALL_SLOT)


def exec_llama_server(program: str, settings: ServerSettings) -> NoReturn:
    """Replaces this process, so that supervisord's signals reach the server itself."""
    options = {
        "--model": settings.weights,
        "--host": settings.host,
        "--ctx-size": settings.context,
        "--parallel": _SLOTS,
        "--threads": hardware.cores(),
        "--threads-batch": hardware.cores(),
        "--n-gpu-layers": settings.gpu_layers,
        "--cache-ram": 0,
        "--cache-reuse": _REUSED_TOKENS,
        "--slot-save-path": settings.saved_slots,
        "--log-verbosity": _LOG_ERRORS,
    }
    if not settings.on_gpu:
        options |= {"--flash-attn": "off", "--batch-size": _CPU_BATCH, "--ubatch-size": _CPU_BATCH}
        options["--cache-type-k"] = "q8_0" if settings.can_quantise_keys else "f16"
    arguments = [str(word) for option in options.items() for word in option]
    os.execv(program, [program, *arguments, "--jinja"])


def serve_in_process(settings: ServerSettings) -> NoReturn:
    import xllamacpp  # only here, since on an older processor the import itself would crash

    params = xllamacpp.CommonParams()
    params.model.path = str(settings.weights)
    params.hostnames = [settings.host]
    params.port = settings.port or params.port
    params.n_ctx = settings.context
    params.n_parallel = _SLOTS
    params.kv_unified = False
    params.cpuparams.n_threads = hardware.cores()
    params.cpuparams_batch.n_threads = hardware.cores()
    params.n_gpu_layers = settings.gpu_layers
    params.cache_ram_mib = 0  # by default, old prompts may fill 8 GB
    params.n_cache_reuse = _REUSED_TOKENS
    params.slot_save_path = f"{settings.saved_slots}/"
    params.verbosity = _LOG_ERRORS
    if not settings.on_gpu:  # there, flash attention slows as a conversation grows
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        if settings.can_quantise_keys:
            params.cache_type_k = xllamacpp.ggml_type.GGML_TYPE_Q8_0
        params.n_batch = params.n_ubatch = _CPU_BATCH
        # Four-bit weights are laid out anew, and a mapped file would stay in memory beside them.
        params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
        params.fit_params = False  # it would load the model once more, to fit a GPU
    params.use_jinja = True
    _server = xllamacpp.Server(params)  # it serves from its own threads for as long as it is held
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    while True:
        signal.pause()
