"""Helpers for the torch engines. Only a service's own environment can import this."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from common.bus.jobs import Job
from common.runtime import hardware
from common.runtime.errors import UserError

_SAFE_FROM = "2.10"  # before it, a crafted file could run code even in the weights-only mode


def require_safe_torch() -> None:
    if torch.__version__ < _SAFE_FROM:  # torch compares these as versions
        raise UserError(
            f"torch {torch.__version__} cannot load weights safely. "
            "Run `inglenook voice install` again for this service."
        )


def set_up(device: str) -> None:
    require_safe_torch()
    torch.set_num_threads(hardware.inference_threads())
    if device != "cpu":
        torch.zeros(1, device=device)  # some libraries would move to the CPU without a word


class CancelHook:
    """Reports progress between a model's layers, and stops there if the job is cancelled."""

    def __init__(self) -> None:
        self._job: Job | None = None

    def attach(self, model: Any) -> None:
        for part in model.modules():
            for layer in part if isinstance(part, torch.nn.ModuleList) else []:
                layer.register_forward_pre_hook(self._check)

    @contextmanager
    def for_job(self, job: Job) -> Iterator[None]:
        self._job = job
        try:
            yield
        finally:
            self._job = None

    def _check(self, *_: object) -> None:
        if self._job:
            self._job.checkpoint()
