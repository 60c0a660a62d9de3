"""A typed client for the socket at `/ws`, which outlives any one connection."""

from inglenook.client.client import Client
from inglenook.client.link import ClientError
from inglenook.client.reply import Reply

__all__ = ["Client", "ClientError", "Reply"]
