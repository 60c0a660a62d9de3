"""The frames of the WebSocket at `/ws`, shared by the gateway and `inglenook.Client`."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Final, Literal, TypeVar, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    StrictBool,
    StrictInt,
    StringConstraints,
    ValidationError,
)
from pydantic_core import from_json

from common.cards import Card, Emotion
from common.household.activity import Playing, Steps
from common.household.board import ItemList, ScheduledItem
from common.messages.brain import Answer, Exchange

MIN_RATE, MAX_RATE = 8_000, 96_000
MAX_QUESTION = 1_500
MAX_UTTERANCE_S = 60
MAX_TEXT_FRAME = 32 * 1024
MAX_AUDIO_FRAME = 1024 * 1024
FIRST_SERVER_TURN = 2**31

CLOSE_REFUSED = 1008
CLOSE_REPLACED = 4001  # the session was resumed on another connection: do not reconnect

ErrorCode = Literal[
    "unauthorized", "bad_frame", "too_large", "out_of_order", "busy", "too_long", "turn_failed"
]
TURN_FAILED: Final = "turn_failed"
BUSY: Final = "busy"
TOO_LONG: Final = "too_long"
# After these, the turn still goes on to its `end`. Any other code refuses a frame.
TURN_NOTES = TURN_FAILED, BUSY, TOO_LONG

TurnNumber = Annotated[int, Field(ge=0, lt=2**32)]
NewTurn = Annotated[int, Field(ge=0, lt=FIRST_SERVER_TURN)]
Count = Annotated[int, Field(ge=0)]
Name = Annotated[str, Field(max_length=256)]
Question = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION)
]
# Flat, and with no number too large for the bus.
_Value = StrictBool | Annotated[StrictInt, Field(gt=-(2**63), lt=2**63)] | FiniteFloat | str | None
Arguments = dict[Name, _Value | list[_Value]]
StateName = Literal["listening", "thinking", "checking", "speaking", "idle"]
Outcome = Literal["answered", "unheard", "cancelled", "failed"]
PieceKind = Literal["answer", "filler"]
MicMode = Literal["tap", "wake", "open"]
# The server begins a turn to listen, or to say something.
ListeningCause = Literal["wake", "follow_up", "interruption", "speech"]
Cause = Literal[ListeningCause, "announcement", "timer", "alarm", "reminder", "notice"]
LISTENING_CAUSES = get_args(ListeningCause)


class Frame(BaseModel):
    """A JSON text frame, which its `type` field identifies."""

    model_config = ConfigDict(frozen=True)

    def to_json(self) -> str:
        return self.model_dump_json()


class Resume(BaseModel):
    """The point in an earlier session from which a client's `Hello` asks to carry on."""

    session: Name
    turn: TurnNumber | None = None
    received: Count | None = None


class Hello(Frame):
    """The client's first frame, which signs in and gives its microphone's sample rate."""

    type: Literal["hello"] = "hello"
    protocol: Literal[1]
    token: Name | None = None
    rate: Annotated[int, Field(ge=MIN_RATE, le=MAX_RATE)]
    zone: Name | None = None
    playback: bool = True
    resume: Resume | None = None


class Listen(Frame):
    """The client's frame that opens a spoken turn. The audio follows in binary frames."""

    type: Literal["listen"] = "listen"
    turn: NewTurn
    key: Name | None = None


class Done(Frame):
    """The client's frame that says the question is over, so the answer should start now."""

    type: Literal["done"] = "done"
    turn: TurnNumber


class Ask(Frame):
    """The client's frame that opens a turn with a typed question."""

    type: Literal["ask"] = "ask"
    turn: NewTurn
    text: Question
    key: Name | None = None


class Cancel(Frame):
    """The client's frame that stops a turn and discards its audio."""

    type: Literal["cancel"] = "cancel"
    turn: TurnNumber


class Played(Frame):
    """The client's report of how much of a reply has left its speaker."""

    type: Literal["played"] = "played"
    turn: TurnNumber
    samples: Count
    final: bool = False
    mic_offset: Count | None = None  # of that moment, in the samples sent on this connection


class Mic(Frame):
    """The client's frame that sets its microphone's mode.

    A switch that is left out takes the device's setting, except that in `tap` both are off, and in
    `open` `interrupt` is on.
    """

    type: Literal["mic"] = "mic"
    mode: MicMode
    follow_up: bool | None = None
    interrupt: bool | None = None


class Act(Frame):
    """The client's frame that runs a card action."""

    type: Literal["act"] = "act"
    key: Name
    action: Name
    args: Arguments = {}


class Reset(Frame):
    """The client's frame that makes the server forget the conversation."""

    type: Literal["reset"] = "reset"


class Ping(Frame):
    """The client's frame that asks for a `Pong`."""

    type: Literal["ping"] = "ping"


class Ready(Frame):
    """The server's reply to `Hello`. With `resend`, the client must send its open turn again."""

    type: Literal["ready"] = "ready"
    session: str
    next_turn: int
    resend: bool


class Sync(Frame):
    """The server's frame with the device's settings, history, scheduled items, lists and media."""

    type: Literal["sync"] = "sync"
    settings: dict[str, Any]
    history: list[Exchange] = []
    now: float = 0.0  # the server's clock, by which `due` is to be read
    # These four are None until the brain has been heard from. Keep what you last had.
    timers: list[ScheduledItem] | None = None
    alarms: list[ScheduledItem] | None = None
    reminders: list[ScheduledItem] | None = None
    lists: list[ItemList] | None = None
    media: Playing | None = None
    steps: Steps | None = None


class Acted(Frame):
    """The server's reply to `Act`."""

    type: Literal["acted"] = "acted"
    key: str
    ok: bool
    text: str
    again: bool = False  # it is not known whether it was done, so send it again with the same key


class Begin(Frame):
    """The server's frame that opens a turn of its own, to listen or to say something."""

    type: Literal["begin"] = "begin"
    turn: int
    key: str
    cause: Cause
    pre_roll_ms: int = 0  # how much of the audio so far belongs to its question


class Duck(Frame):
    """The server's frame that pauses the reply and lowers other sound while someone may speak."""

    type: Literal["duck"] = "duck"
    on: bool


class State(Frame):
    """The server's frame that says which phase a turn is in."""

    type: Literal["state"] = "state"
    turn: int
    state: StateName


class Heard(Frame):
    """The server's frame with a live caption of the question, or its `final` transcript."""

    type: Literal["heard"] = "heard"
    turn: int
    text: str
    final: bool


class Show(Frame):
    """The server's frame with a turn's emotion and cards. Each one replaces the last."""

    type: Literal["show"] = "show"
    turn: int
    emotion: Emotion | None = None
    cards: list[Card] = []


class Piece(Frame):
    """The server's frame with the text of a piece of the reply, sent before its audio."""

    type: Literal["piece"] = "piece"
    turn: int
    offset: int
    text: str
    kind: PieceKind = "answer"
    voice: str


class PieceEnd(Frame):
    """The server's frame that follows a piece's audio."""

    type: Literal["piece_end"] = "piece_end"
    turn: int
    offset: int


class ActionSummary(BaseModel):
    """The action that a skill ran in a turn. If there were several, this is the first."""

    action: str
    args: dict[str, Any] = {}
    ok: bool = True  # for all of them

    @classmethod
    def of(cls, answer: Answer) -> "ActionSummary | None":
        return cls(action=answer.action, args=answer.args, ok=answer.ok) if answer.action else None


class End(Frame):
    """The server's frame that closes a turn, after its last audio."""

    type: Literal["end"] = "end"
    turn: int
    outcome: Outcome
    route: str | None
    text: str
    samples: int
    timings: dict[str, int]
    deed: ActionSummary | None = None


class Error(Frame):
    """The server's frame that refuses a frame, or reports a problem with a turn."""

    type: Literal["error"] = "error"
    code: ErrorCode
    message: str
    fatal: bool = False
    turn: int | None = None


class Pong(Frame):
    """The server's reply to `Ping`."""

    type: Literal["pong"] = "pong"


_AUDIO_HEADER = struct.Struct("<II")


@dataclass(frozen=True)
class ReplyAudio:
    """The server's binary frame, with some of a reply's audio at a sample `offset`."""

    turn: int
    offset: int
    pcm: bytes

    def to_bytes(self) -> bytes:
        return _AUDIO_HEADER.pack(self.turn, self.offset) + self.pcm

    @classmethod
    def from_bytes(cls, frame: bytes) -> "ReplyAudio":
        turn, offset = _AUDIO_HEADER.unpack_from(frame)
        return cls(turn, offset, frame[_AUDIO_HEADER.size :])


ClientFrame = Hello | Listen | Done | Ask | Cancel | Played | Mic | Act | Reset | Ping
TurnFrame = Begin | State | Heard | Show | Piece | PieceEnd | End
ServerFrame = Ready | Sync | Acted | Duck | TurnFrame | Error | Pong

CLIENT_FRAMES: dict[str, type[ClientFrame]] = {
    kind.model_fields["type"].default: kind for kind in get_args(ClientFrame)
}
SERVER_FRAMES: dict[str, type[ServerFrame]] = {
    kind.model_fields["type"].default: kind for kind in get_args(ServerFrame)
}

F = TypeVar("F", bound=Frame)


class BadFrame(Exception):
    """Raised for a frame that breaks the protocol."""

    def __init__(self, code: ErrorCode, message: str, turn: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.turn = turn


def parse(text: str, kinds: Mapping[str, type[F]]) -> F | None:
    """The frame in `text`, or None if its type is unknown."""
    try:
        fields = from_json(text)
    except ValueError as error:
        raise BadFrame("bad_frame", f"A text frame must be JSON ({error}).") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("type"), str):
        raise BadFrame("bad_frame", 'A text frame must be a JSON object with a "type".')
    if fields["type"] not in kinds:
        return None
    try:
        return kinds[fields["type"]].model_validate(fields)
    except ValidationError as error:
        mistake = error.errors()[0]
        place = ".".join(map(str, (fields["type"], *mistake["loc"])))
        turn = fields["turn"] if type(fields.get("turn")) is int else None
        raise BadFrame("bad_frame", f"{place}: {mistake['msg']}.", turn) from None
