"""What the command line asks of the gateway, and what the gateway publishes."""

from pydantic import BaseModel

from common.messages import Message, Reply, Request


class TurnAnswered(Message):
    """Shows the watchdog that the services that are serving are in no crash loop."""


class TryVoice(Request):
    """Once no turn is under way, tests the links that are not in use, or `every` one."""

    voice: str = ""  # by default, each that the household or a device has
    every: bool = False


class BackendReport(BaseModel):
    voice: str
    link: str
    ok: bool
    pace: float | None = None  # seconds of work for a second of speech
    problem: str | None = None


class VoiceTried(Reply):
    links: list[BackendReport]


class Announce(Request):
    """Its reply is the brain's `Answer`."""

    text: str
    room: str = ""  # by default, all
    urgent: bool = False
    key: str = ""


class ReloadAccess(Request):
    """The password or the devices have been changed from outside, so act on that now."""


class AccessInfo(Reply):
    """How a tablet gets in."""

    tablet_urls: list[str] = []  # of the set-up page, the likeliest first
    https_url: str | None = None
    fingerprint: str | None = None  # of the household's authority, if that is in use
    problems: list[str] = []
