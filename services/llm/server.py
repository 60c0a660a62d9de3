"""The same server, from the owner's `llama-server` or from the `xllamacpp` binding."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import xllamacpp

from common import hardware

_CONTEXT_TOKENS = 6144
_CPU_BATCH = 64  # tokens; an abandoned prompt stops at the end of a batch
_ALL_LAYERS = 999
_LOG_ERRORS = 1  # it warns of every answer that is cut off


@dataclass(frozen=True)
class Settings:
    weights: Path
    host: str  # or the path of a Unix socket
    on_gpu: bool
    has_usual_heads: bool  # a multiple of 32 wide, as keys must be to be kept in eight bits
    port: int = 0

    @property
    def gpu_layers(self) -> int:
        return _ALL_LAYERS if self.on_gpu else 0

    @property
    def slots(self) -> int:
        """They share one context. Behind a busy voice, a turn could not outlast a queue for one."""
        return 2 if self.on_gpu else 4


def become_llama_server(program: str, settings: Settings) -> NoReturn:
    """Replaces this process, so that supervisord's signals reach the server itself."""
    options = {
        "--model": settings.weights,
        "--host": settings.host,
        "--ctx-size": _CONTEXT_TOKENS,
        "--parallel": settings.slots,
        "--threads": hardware.cores(),
        "--threads-batch": hardware.cores(),
        "--n-gpu-layers": settings.gpu_layers,
        "--cache-ram": 0,
        "--log-verbosity": _LOG_ERRORS,
    }
    if not settings.on_gpu:
        options |= {"--flash-attn": "off", "--batch-size": _CPU_BATCH, "--ubatch-size": _CPU_BATCH}
        options["--cache-type-k"] = "q8_0" if settings.has_usual_heads else "f16"
    arguments = [str(word) for option in options.items() for word in option]
    os.execv(program, [program, *arguments, "--kv-unified", "--jinja"])


def serve_in_process(settings: Settings) -> NoReturn:
    params = xllamacpp.CommonParams()
    params.model.path = str(settings.weights)
    params.hostnames = [settings.host]
    params.port = settings.port or params.port
    params.n_ctx = _CONTEXT_TOKENS
    params.n_parallel = settings.slots
    params.cpuparams.n_threads = hardware.cores()
    params.cpuparams_batch.n_threads = hardware.cores()
    params.n_gpu_layers = settings.gpu_layers
    params.cache_ram_mib = 0  # by default, old prompts may fill 8 GB
    params.verbosity = _LOG_ERRORS
    if not settings.on_gpu:  # there, flash attention slows as a conversation grows
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        if settings.has_usual_heads:
            params.cache_type_k = xllamacpp.ggml_type.GGML_TYPE_Q8_0
        params.n_batch = params.n_ubatch = _CPU_BATCH
    params.kv_unified = True
    params.use_jinja = True
    _server = xllamacpp.Server(params)  # it serves from its own threads for as long as it is held
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    while True:
        signal.pause()
