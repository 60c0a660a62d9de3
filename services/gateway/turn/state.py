"""All that a new gateway needs to go on with a conversation. It holds no audio."""

from typing import Any

from pydantic import BaseModel

from common.household.activity import ScreenActivity
from common.messages.brain import Delivery, Exchange
from common.protocol import FIRST_SERVER_TURN, ActionSummary, Cause, End, Error, Show, TurnState
from services.gateway.turn.speaking.playback import Playback


class SpeakingSnapshot(BaseModel):
    written: list[str]
    waiting: list[str]
    text_over: bool
    link: str = ""


class TurnSnapshot(BaseModel):
    number: int
    key: str
    state: TurnState
    question: str | None
    route: str | None
    problem: Error | None
    memorable: bool
    waited_s: float | None
    timings: dict[str, int]
    playback: Playback
    speaking: SpeakingSnapshot
    end: End | None
    asked_at: str = ""
    shown: Show | None = None
    cause: Cause | None = None
    deed: ActionSummary | None = None


class ConversationSnapshot(BaseModel):
    next_turn: int
    idle_s: float
    history: list[Exchange]  # before `turn`
    turn: TurnSnapshot | None
    dialogue: dict[str, Any] = {}
    delivery: Delivery = Delivery()
    ongoing: ScreenActivity = ScreenActivity()
    next_server_turn: int = FIRST_SERVER_TURN
    told: list[str] = []
    lost_question: int | None = None  # a turn that the server began, and that was only audio
