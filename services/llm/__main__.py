"""Runs the llm service: chooses the server's settings, and starts it."""

import logging
import os
import shutil
import subprocess
import sys

from common.models import store
from common.models.catalogue import catalogue
from common.models.derived import DerivedFiles
from common.network.llm_client import check_processor
from common.runtime import hardware
from common.runtime.process_record import ProcessRecord
from common.service import Service, run_service
from common.storage.files import write_atomically
from common.storage.home import Home
from services.llm.server import ServerSettings, exec_llama_server, serve_in_process

log = logging.getLogger(__name__)

# On a shared core the voice gets a little more. Much lower, and other programs would starve it.
_NICENESS = 2
# OpenMP's threads would otherwise spin for whole time slices, waiting for one that has no core.
_SPINS = "300"
_QUANTISED_BLOCK = 32


def _can_quantise_keys(home: Home, model: store.Model) -> bool:
    """Whether the attention heads fill whole 8-bit blocks. It is cached, as reading is slow."""
    if any(entry.name == model.name for entry in catalogue()["llm"]):
        return True
    derived = DerivedFiles.of(home, model.weights)
    note = derived.folder / "head-width.txt"
    derived.ensure(note, lambda: write_atomically(note, str(_head_width(model))), anew=False)
    return note.exists() and int(note.read_text()) % _QUANTISED_BLOCK == 0


def _head_width(model: store.Model) -> int:
    import gguf

    fields = gguf.GGUFReader(model.weights).fields
    family = fields["general.architecture"].contents()
    if stated := fields.get(f"{family}.attention.key_length"):
        return int(stated.contents())
    width = fields[f"{family}.embedding_length"].contents()
    return int(width // fields[f"{family}.attention.head_count"].contents())


def main(service: Service) -> None:
    check_processor()
    home, model = service.home, store.require(service.name, service.home, service.config)
    on_metal = hardware.has_metal() and service.config.llm.gpu == "auto"
    settings = ServerSettings(
        model.weights,
        str(home.llm_socket),
        on_gpu=service.on_gpu or on_metal,
        can_quantise_keys=_can_quantise_keys(home, model),
        saved_slots=home.llm_prefixes,
    )
    home.llm_prefixes.mkdir(exist_ok=True)
    home.llm_socket.unlink(missing_ok=True)  # left behind if the last server was killed
    service.report(model=model.name, on_gpu=service.on_gpu)
    if on_metal:
        ProcessRecord.describe(home, service.name, "metal", model.name, None)
    os.nice(0 if settings.on_gpu else _NICENESS)
    os.environ.setdefault("GOMP_SPINCOUNT", _SPINS)
    program = shutil.which("llama-server")
    log.info("starting", extra={"server": program or "xllamacpp"})
    with model.loading(), service.warming_up():
        if service.on_gpu:
            # Neither kind of server returns, so another process checks the warm-up.
            gpu_check = [sys.executable, "-m", "services.llm.gpu_check", str(os.getpid())]
            subprocess.Popen(gpu_check, stdin=subprocess.DEVNULL)
        if program:
            exec_llama_server(program, settings)
        serve_in_process(settings)


run_service("llm", main)
