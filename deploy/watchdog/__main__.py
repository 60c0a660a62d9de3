"""Runs the watchdog service."""

import asyncio

from common.service import run_service
from deploy.watchdog.liveness import WatchdogTimeouts
from deploy.watchdog.server import serve

run_service("watchdog", lambda service: asyncio.run(serve(service, WatchdogTimeouts())))
