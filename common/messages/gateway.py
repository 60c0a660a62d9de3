"""The command line's requests to the gateway, and the gateway's events."""

from pydantic import BaseModel

from common.messages import Message, Reply, Request


class TurnAnswered(Message):
    """An event from the gateway, which shows the watchdog that nothing is in a crash loop."""


class TryVoice(Request):
    """The command line's request that the gateway test a voice's backends between turns.

    It tests those that are not in use, or `every` one.
    """

    voice: str = ""  # by default, each that the household or a device has
    every: bool = False


class BackendReport(BaseModel):
    """The result of testing one voice on one backend."""

    voice: str
    link: str
    ok: bool
    pace: float | None = None  # seconds of work for a second of speech
    problem: str | None = None


class VoiceTried(Reply):
    """The gateway's reply to `TryVoice`."""

    links: list[BackendReport]


class Announce(Request):
    """An announcement that the command line sends to the gateway. The reply is an `Answer`."""

    text: str
    room: str = ""  # by default, all
    urgent: bool = False
    key: str = ""


class ReloadAccess(Request):
    """The command line's notice to the gateway that the password or the devices changed."""


class AccessInfo(Reply):
    """The gateway's reply to `ReloadAccess`, which says how a tablet can connect."""

    tablet_urls: list[str] = []  # of the set-up page, the likeliest first
    https_url: str | None = None
    fingerprint: str | None = None  # of the household's authority, if that is in use
    problems: list[str] = []
