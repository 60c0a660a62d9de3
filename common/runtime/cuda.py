"""Falls back to the CPU when a GPU fails, and recognises errors that a process cannot survive."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from common.runtime.errors import one_line
from common.runtime.memory import is_out_of_memory
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home

log = logging.getLogger(__name__)

_GPU_FAULT = re.compile(r"CUDA (?:error|failed)|cuDNN error|CU(?:BLAS|DNN)_STATUS_", re.IGNORECASE)


def describe_fatal_error(error: Exception) -> str | None:
    """Returns words to follow the service's name, or None if the process can go on."""
    if is_out_of_memory(error):
        return "ran out of memory. Free some, or use a smaller model."
    if _GPU_FAULT.search(str(error)):  # every later call in the process would fail as well
        return f"lost its card ({one_line(error)}). See `inglenook gpu`."
    return None


def record_warm_up_failure(home: Home, service: str, cause: str) -> None:
    """Tells the service's next process to keep off the GPU."""
    with suppress(OSError):
        home.gpu_trial_file(service).write_text(cause, encoding="utf-8")


def clear_warm_up_failure(home: Home, service: str) -> None:
    home.gpu_trial_file(service).unlink(missing_ok=True)


@contextmanager
def guard_warm_up(home: Home, service: str) -> Iterator[None]:
    """Restarts this process on the CPU if the GPU warm-up inside it fails."""
    # A missing CUDA library may abort the process, so the note for the next one is left first.
    record_warm_up_failure(home, service, "its process died")
    try:
        yield
    except Exception as error:
        log.exception("the warm-up failed on the card")
        record_warm_up_failure(home, service, one_line(error))
        os.execv(sys.executable, sys.orig_argv)  # only a fresh program frees the GPU
    clear_warm_up_failure(home, service)


def fall_back_if_failed(home: Home, service: str) -> bool:
    """Hides the GPU from this process if the last warm-up failed. The next one tries again."""
    try:
        cause = home.gpu_trial_file(service).read_text(encoding="utf-8")
    except FileNotFoundError:
        return False
    clear_warm_up_failure(home, service)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    warning = (
        f"{service} runs on the CPU, because its warm-up on the card failed: {cause}. "
        f"Check the driver and the free memory with `inglenook gpu`, "
        f"then run `inglenook ctl restart {service}`."
    )
    log.warning(warning)
    ProcessRecord.warn(home, service, warning)
    return True
