"""Questions and actions for the brain, and its answers."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from common.cards import Card, Emotion
from common.household.activity import Media, ScreenActivity, Steps
from common.messages import Chunk, Reply, Request

_PACE_STEP = 1.18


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
    ongoing: ScreenActivity = ScreenActivity()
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


class CheckLlm(Request):
    pass


class WarmLlm(Request):
    """Its `LlmState` comes once the model has read the system prompt, or is found to be away."""


class LlmState(Reply):
    ready: bool
