import logging
import os
import shutil
import subprocess
import sys

from common.models import store
from common.models.catalogue import catalogue
from common.service import Service, run_service
from services.llm.server import Settings, become_llama_server, serve_in_process

log = logging.getLogger(__name__)

# Text is written faster than it is spoken, so on a shared CPU the voice goes first.
_NICENESS = 10


def main(service: Service) -> None:
    model = store.require(service.name, service.home, service.config)
    settings = Settings(
        model.weights,
        str(service.home.llm_socket),
        on_gpu=service.on_gpu,
        has_usual_heads=any(entry.name == model.name for entry in catalogue()["llm"]),
    )
    service.home.llm_socket.unlink(missing_ok=True)  # left behind if the last server was killed
    service.report(model=model.name, on_gpu=service.on_gpu)
    os.nice(0 if settings.on_gpu else _NICENESS)
    program = shutil.which("llama-server")
    log.info("starting", extra={"server": program or "xllamacpp"})
    with model.loading(), service.warming_up():
        if service.on_gpu:
            # Neither kind of server returns, so another process ends the trial.
            witness = [sys.executable, "-m", "services.llm.first_answer", str(os.getpid())]
            subprocess.Popen(witness, stdin=subprocess.DEVNULL)
        if program:
            become_llama_server(program, settings)
        serve_in_process(settings)


run_service("llm", main)
