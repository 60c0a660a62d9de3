"""The services' requests and replies. A message's `type` on the wire is its class name."""

from enum import IntEnum
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from common.board import Announcement, Deadline, ItemList, Memory
from common.cards import Card, Emotion
from common.ongoing import Media, Ongoing, Steps

_PACE_STEP = 1.18


class Priority(IntEnum):
    """Lower goes first."""

    URGENT = 0  # someone waits in silence: a final transcript, a reply's first piece
    NORMAL = 1
    BACKGROUND = 2  # live captions


class Message(BaseModel):
    # Unknown fields are ignored, so that a newer process can talk to an older one.
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class Request(Message):
    id: str = ""
    session: str = ""
    turn: int = 0
    priority: Priority = Priority.NORMAL
    deadline_s: float = 30.0  # counted from its arrival, since hosts share no clock
    held: bool = False  # until its `Release`, nothing changes and nothing leaves the machine
    to: str = ""  # the service that a host is to hand it to


class Reply(Message):
    id: str = ""
    last: ClassVar[bool] = True


class Chunk(Reply):
    """Part of a streamed reply. More follows it."""

    last: ClassVar[bool] = False


# Every worker


class Cancel(Message):
    id: str


class Release(Message):
    id: str


FailureCode = Literal["bad_request", "busy", "expired", "failed", "unavailable"]


class Failure(Reply):
    code: FailureCode
    message: str
    lost: str | None = None  # the service that died while it had the request


class CheckHealth(Request):
    pass


class Heartbeat(Reply):
    """Published at least every second, and the reply to `CheckHealth`."""

    service: str
    pid: int
    jobs: int
    stalled_s: float  # the longest that the engine has gone without progress
    patience_s: float = 20.0  # how long that may last while it still uses the CPU
    idle_s: float = 0.0  # since it last had work that someone waited for
    problem: str | None = None  # a fault that it is working around
    warnings: list[str] = []  # any more of them
    refusing: bool = False  # `problem` keeps it from all work
    loads: int = 0  # the voices that it has loaded since it started, which is no leak


# gateway


class TurnAnswered(Message):
    """Shows the watchdog that the services that are serving are in no crash loop."""


class TryVoice(Request):
    """Once no turn is under way, tests the links that are not in use, or `every` one."""

    voice: str = ""  # by default, each that the household or a device has
    every: bool = False


class LinkReport(BaseModel):
    voice: str
    link: str
    ok: bool
    pace: float | None = None  # seconds of work for a second of speech
    problem: str | None = None


class VoiceTried(Reply):
    links: list[LinkReport]


class Announce(Request):
    """Its reply is the brain's `Answer`."""

    text: str
    room: str = ""  # by default, all
    urgent: bool = False
    key: str = ""


class Review(Request):
    """The password or the devices have been changed from outside, so act on that now."""


class Doorway(Reply):
    """How a tablet gets in."""

    tablet_urls: list[str] = []  # of the set-up page, the likeliest first
    https_url: str | None = None
    fingerprint: str | None = None  # of the household's authority, if that is in use
    problems: list[str] = []


# watchdog

# A service that is loading its model and one that is frozen both fail to answer.
ServiceState = Literal["ready", "starting", "stopped", "failed"]


class ServiceStatus(BaseModel):
    state: ServiceState
    pid: int | None
    restarts: int
    device: str | None
    model: str | None
    error: str | None  # why it last died, even if it has recovered
    error_time: str | None


class CheckServices(Request):
    pass


class Restart(Request):
    service: str


class ServicesState(Reply):
    services: dict[str, ServiceStatus]
    warnings: list[str]


# vad


class FindSpeech(Request):
    pcm: bytes


class SpeechFound(Reply):
    spans: list[tuple[float, float]]


# stt


class Transcribe(Request):
    pcm: bytes
    mode: Literal["final", "caption", "exact"] = "final"


class Transcript(Reply):
    text: str


# brain


class Exchange(BaseModel):
    """One remembered turn. `answer` is the part that was really played."""

    question: str
    answer: str
    asked_at: str = ""  # as the model was told it, so that the next prompt starts with this one


class Delivery(BaseModel):
    """How a conversation's answers are spoken, in steps from the usual."""

    pace: Annotated[int, Field(ge=-2, le=2)] = 0
    volume: Annotated[int, Field(ge=-3, le=2)] = 0

    @property
    def speed(self) -> float:
        return float(_PACE_STEP**self.pace)


class Room(BaseModel):
    """A device that is signed in."""

    device: str
    name: str
    connected: bool


class Context(BaseModel):
    device: str = ""
    zone: str | None = None
    delivery: Delivery = Delivery()
    dialogue: dict[str, Any] = {}  # from the last `Answer` that had one; only the brain reads it
    ringing: list[int] = []  # the deadlines that are ringing on this device
    interrupted: bool = False  # this question cut a reply short
    ongoing: Ongoing = Ongoing()
    rooms: list[Room] = []


class Effect(BaseModel):
    """Something that a result asks of the gateway."""

    kind: Literal["forget", "deliver", "media", "steps", "say"]
    delivery: Delivery = Delivery()  # for "deliver"
    media: Media | None = None  # for "media"
    steps: Steps | None = None  # for "steps"; None puts them away


class Think(Request):
    text: str
    history: list[Exchange] = []
    context: Context = Context()
    key: str = ""
    commit: bool = False  # without it, nothing changes and no model is called
    stream: bool = False  # without it there is one reply, as a REQ socket needs
    said: str = ""  # the start of an answer that was cut off, to go on from


class Perform(Request):
    """An action by its name, as for a touch on a card. Its reply is an `Answer`."""

    action: str
    args: dict[str, Any] = {}
    context: Context = Context()
    key: str = ""
    by_owner: bool = False


class AnswerText(Chunk):
    route: str
    text: str
    ends_piece: bool = False  # it can be spoken without waiting for what follows
    emotion: Emotion | None = None


class Checking(Chunk):
    """The answer waits for something outside the house."""


class Answer(Reply):
    route: str
    text: str  # the whole of it, also when it was streamed
    action: str | None = None
    args: dict[str, Any] = {}
    ok: bool = True  # if not, `text` says why the action could not be done
    effects: list[Effect] = []
    cards: list[Card] = []
    dialogue: dict[str, Any] | None = None
    asked_at: str = ""
    problem: str | None = None  # for the owner, when `text` is an apology


class Prime(Request):
    """A question is on its way, so the language model may read what comes before it."""

    history: list[Exchange] = []


class Primed(Reply):
    pass


class Revised(Message):
    """Published at each change of the board, and every second in case one is lost."""

    revision: str


class ReadBoard(Request):
    pass


class Board(Reply):
    revision: str
    deadlines: list[Deadline]
    lists: list[ItemList]
    announcements: list[Announcement]


class MarkTold(Request):
    """Its reply is the `Board` afterwards."""

    keys: list[str]  # of deadlines and announcements that have been said aloud


class ReadLists(Request):
    name: str = ""  # by default, all


class Lists(Reply):
    lists: list[ItemList]


class ReadMemories(Request):
    search: str = ""


class Memories(Reply):
    total: int  # that match
    memories: list[Memory]  # the newest of them


class CheckLlm(Request):
    pass


class WarmLlm(Request):
    """Its `LlmState` comes once the model has read the system prompt, or is found to be away."""


class LlmState(Reply):
    ready: bool


# tts_*


class Synthesise(Request):
    text: str
    speed: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    exact: bool = False  # the published model's own output
    stream: bool = False  # without it there is one reply, as a REQ socket needs
    lead_s: float = 0.0  # the sound that its listener has yet to play
    paced: bool = False  # someone plays it as it comes, so `lead_s` is known
    voice: str = ""  # one of the family's, or one of Kokoro's
    not_above: str = ""  # for the chain: the link that said the reply's last piece


class Convert(Request):
    """Speech at `VOICE_RATE`, to be given the family's `voice`."""

    pcm: bytes
    voice: str


class Design(Request):
    """`text`, from a speaker who is drawn anew each time."""

    text: str
    description: str = ""
    checkpoint: str = ""  # a fine-tuned model's folder


class PrepareVoice(Request):
    """Makes one of Kokoro's voices ready to stream, which is slow the first time."""

    voice: str
    deadline_s: float = 180.0


class VoicePrepared(Reply):
    pass


class SpeechPart(Chunk):
    pcm: bytes


class Speech(Reply):
    pcm: bytes  # what follows any parts
    link: str = ""  # from the chain: which of them said it
