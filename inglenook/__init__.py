"""What people run and import: the command line and `Client`."""

import common  # noqa: F401 - turns telemetry off before any engine is imported
from common.client import Client, ClientError, SpokenReply

__all__ = ["Client", "ClientError", "SpokenReply"]
