"""The container's health check, which imports far less than the command line does.

Released compose files run `python -m deploy.healthcheck`, so this module must keep its name.
"""

import asyncio
import sys

from common.registry import OPTIONAL_SERVICES
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.supervisor.status import read_status


def main() -> str | None:
    try:
        services = asyncio.run(read_status(Home.from_env())).services
    except UserError as error:
        return str(error)
    needed = services if "host" in services else services.keys() - set(OPTIONAL_SERVICES)
    unready = sorted(name for name in needed if services[name].state != "ready")
    return f"Not ready: {', '.join(unready)}." if unready else None


if __name__ == "__main__":
    sys.exit(main())
