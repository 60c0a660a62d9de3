"""The messages that carry questions and actions to the brain, and its answers back."""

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
    """The pace and volume of a conversation's answers, in steps from the usual."""

    pace: Annotated[int, Field(ge=-2, le=2)] = 0
    volume: Annotated[int, Field(ge=-3, le=2)] = 0

    @property
    def speed(self) -> float:
        return float(_PACE_STEP**self.pace)


class Room(BaseModel):
    """A device that is signed in, as the gateway describes it to the brain."""

    device: str
    name: str
    connected: bool


class Context(BaseModel):
    """The state of the asking device and its conversation, sent along with a question."""

    device: str = ""
    zone: str | None = None
    delivery: Delivery = Delivery()
    dialogue: dict[str, Any] = {}  # from the last `Answer` that had one; only the brain reads it
    ringing: list[int] = []  # the scheduled items that are ringing on this device
    interrupted: bool = False  # this question cut a reply short
    ongoing: ScreenActivity = ScreenActivity()
    rooms: list[Room] = []


class Effect(BaseModel):
    """A change that the brain's `Answer` asks the gateway to make."""

    kind: Literal["forget", "deliver", "media", "steps", "say"]
    delivery: Delivery = Delivery()  # for "deliver"
    media: Media | None = None  # for "media"
    steps: Steps | None = None  # for "steps"; None puts them away


class Think(Request):
    """A question for the brain, from the gateway, bridge or command line. It gets an `Answer`."""

    text: str
    history: list[Exchange] = []
    context: Context = Context()
    key: str = ""
    commit: bool = False  # without it, nothing changes and no model is called
    stream: bool = False  # without it there is one reply, as a REQ socket needs
    said: str = ""  # the start of an answer that was cut off, to go on from


class Perform(Request):
    """The gateway's request that the brain run a named action, such as a card action.

    The reply is an `Answer`.
    """

    action: str
    args: dict[str, Any] = {}
    context: Context = Context()
    key: str = ""
    by_owner: bool = False


class AnswerText(Chunk):
    """The next words of an answer, streamed by the brain."""

    route: str
    text: str
    ends_piece: bool = False  # it can be spoken without waiting for what follows
    emotion: Emotion | None = None


class Checking(Chunk):
    """The brain's notice that the answer is waiting for something outside the house."""


class Answer(Reply):
    """The brain's final reply to `Think` or `Perform`."""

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
    """The gateway's hint that a question is coming, so the language model can read the history."""

    history: list[Exchange] = []


class Primed(Reply):
    """The brain's reply to `Prime`."""


class CheckLlm(Request):
    """The gateway's request to the brain for the `LlmState`."""


class WarmLlm(Request):
    """A request that the brain reply with `LlmState` once the model has read the system prompt.

    `inglenook up` sends it. The reply also comes if the model is found to be down.
    """


class LlmState(Reply):
    """The brain's reply that says whether the language model can answer."""

    ready: bool
