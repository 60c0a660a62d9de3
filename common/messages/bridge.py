"""The bridge's messages to the gateway, besides `Transcribe`, `Think` and `Synthesise`."""

from common.messages import Reply, Request

# The gateway has checked the token, and tells the bridge whose it is.
DEVICE_HEADER = "inglenook-device"


class Enrol(Request):
    """The bridge's request that the gateway have a device with this token, for a satellite."""

    name: str
    token: str


class Enrolled(Reply):
    """The gateway's reply to `Enrol`."""

    url: str  # of the gateway
