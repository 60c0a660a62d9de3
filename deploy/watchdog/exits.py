"""Records why a service's process exited, for `inglenook status` to show."""

import logging

from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.supervisor.config import reset_crash_count
from deploy.supervisor.supervisord import Supervisord

log = logging.getLogger(__name__)


def record_exit(home: Home, service: str, pid: int, reason: str) -> None:
    if ProcessRecord.fail(home, service, pid, f"{service} {reason}"):
        log.warning(f"{service} {reason}", extra={"pid": pid})


def record_previous_exit(home: Home, service: str) -> None:
    """Records why the process before the current one exited, unless that is already on record."""
    record, last_exit = ProcessRecord.read(home, service), Supervisord(home).last_exit(service)
    pid = record.previous_pid
    if not pid or not last_exit or record.failed_pid == record.pid:  # a later failure is on record
        return
    if last_exit.was_requested:  # the owner may have fixed the cause
        reset_crash_count(home, service)
    elif "SIGKILL" in last_exit.cause:
        reason = "was killed (SIGKILL). If no one did that, memory may have run out."
        record_exit(home, service, pid, reason)
    else:
        record_exit(
            home, service, pid, f"died ({last_exit.cause}). See `inglenook logs {service}`."
        )
