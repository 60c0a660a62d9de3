"""A typed client for the gateway's WebSocket at `/ws`, which reconnects by itself."""

from common.client.client import Client
from common.client.link import ClientError
from common.client.reply import SpokenReply

__all__ = ["Client", "ClientError", "SpokenReply"]
