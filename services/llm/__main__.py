import logging
import os
import shutil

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
        on_gpu=service.config.llm.gpu != "cpu",
        has_usual_heads=any(entry.name == model.name for entry in catalogue()["llm"]),
    )
    service.home.llm_socket.unlink(missing_ok=True)  # left behind if the last server was killed
    service.report(device="gpu" if settings.on_gpu else "cpu", model=model.name)
    os.nice(0 if settings.on_gpu else _NICENESS)
    program = shutil.which("llama-server")
    log.info("starting", extra={"server": program or "xllamacpp"})
    if program:
        become_llama_server(program, settings)
    with model.loading():
        serve_in_process(settings)


run_service("llm", main)
