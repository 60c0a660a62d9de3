import asyncio

from common.service import run_service
from deploy.watchdog.server import serve
from deploy.watchdog.timeouts import Timeouts

run_service("watchdog", lambda service: asyncio.run(serve(service, Timeouts())))
