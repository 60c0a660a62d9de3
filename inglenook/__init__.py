"""The `inglenook` command line, and the public `Client`."""

import common  # noqa: F401 - turns telemetry off before any engine is imported
from common.client import Client, ClientError, SpokenReply

__all__ = ["Client", "ClientError", "SpokenReply"]
