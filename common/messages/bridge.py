"""What the bridge asks of the gateway, besides `Transcribe`, `Think` and `Synthesise`."""

from common.messages import Reply, Request

# The gateway has checked the token, and tells the bridge whose it is.
DEVICE_HEADER = "inglenook-device"


class Enrol(Request):
    """Makes sure that there is a device with this token."""

    name: str
    token: str


class Enrolled(Reply):
    url: str  # of the gateway
