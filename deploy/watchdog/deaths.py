"""Putting each death on record, for `status`."""

import logging

from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.supervisord import Supervisord
from deploy.supervisord_config import streak_file

log = logging.getLogger(__name__)


def record_death(home: Home, service: str, pid: int, what: str) -> None:
    if ProcessRecord.fail(home, service, pid, f"{service} {what}"):
        log.warning(f"{service} {what}", extra={"pid": pid})


def explain_restart(home: Home, service: str) -> None:
    """Accounts for the process before the current one, unless that has been done."""
    record, ending = ProcessRecord.read(home, service), Supervisord(home).last_ending(service)
    pid = record.previous_pid
    if not pid or not ending or record.failed_pid == record.pid:  # there is later news
        return
    if ending.asked_for:  # by the owner, who may have mended it
        streak_file(home, service).unlink(missing_ok=True)
    elif "SIGKILL" in ending.cause:
        what = "was killed (SIGKILL). If no one did that, memory may have run out."
        record_death(home, service, pid, what)
    else:
        record_death(home, service, pid, f"died ({ending.cause}). See `inglenook logs {service}`.")
