"""A typed client for the socket at `/ws`, which outlives any one connection."""

from common.client.client import Client
from common.client.link import ClientError
from common.client.reply import SpokenReply

__all__ = ["Client", "ClientError", "SpokenReply"]
