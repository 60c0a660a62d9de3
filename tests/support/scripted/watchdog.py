"""The real watchdog, with timeouts that suit a machine which other tests are keeping busy."""

import asyncio

from common.service import run_service
from deploy.watchdog.liveness import WatchdogTimeouts
from deploy.watchdog.server import serve

# A stopped process is certain, so it need not be waited for. A silent one may only be starved.
TIMEOUTS = WatchdogTimeouts(stopped_s=0.5, frozen_s=10, silent_s=15, quiet_s=2)

if __name__ == "__main__":
    run_service("watchdog", lambda service: asyncio.run(serve(service, TIMEOUTS)))
