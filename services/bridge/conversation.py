"""Holds a text conversation with the brain, for a client that has no gateway session."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from pydantic import BaseModel

from common.bus.requester import RequestFailed
from common.household.activity import ScreenActivity, Steps
from common.household.history_limits import MAX_TURNS
from common.messages import Priority, Reply
from common.messages.brain import Answer, AnswerText, Context, Exchange, Think
from common.protocol import MAX_QUESTION
from common.runtime.errors import UserError
from services.bridge.context import BridgeContext

_NO_PLAYER = "I can play music only on a tablet."


class TextConversation(BaseModel):
    """The history and dialogue state that the brain needs for follow-up questions."""

    history: list[Exchange] = []
    dialogue: dict[str, Any] = {}
    steps: Steps | None = None

    async def ask(
        self, bridge: BridgeContext, question: str, device: str, key: str, priority: Priority
    ) -> AsyncGenerator[str]:
        """Yields the answer as it is written, and then adds it to the history."""
        if not 0 < len(question := question.strip()) <= MAX_QUESTION:
            limit = f"at most {MAX_QUESTION:,} characters"
            raise UserError(f"A question needs some words, and {limit}.")
        ongoing = ScreenActivity(steps=self.steps)
        context = Context(device=device, dialogue=self.dialogue, ongoing=ongoing)
        said: list[str] = []
        said_before = 0  # how many of those pieces came from earlier tries

        def make() -> Think:
            nonlocal said_before
            said_before = len(said)
            return Think(
                text=question,
                history=self.history,
                context=context,
                key=key,
                commit=True,
                stream=True,
                said=" ".join(said),
                priority=priority,
            )

        def is_finished_piece(chunk: Reply) -> bool:
            """An action's sentence is held back, because a retry would repeat it."""
            if is_piece := isinstance(chunk, AnswerText) and chunk.ends_piece:
                said.append(chunk.text.strip())
            return is_piece

        gap = ""
        async with aclosing(bridge.stream(make, Answer, is_finished_piece)) as replies:
            async for reply in replies:
                text = reply.text.strip() if isinstance(reply, AnswerText) else ""
                if isinstance(reply, Answer):
                    text = _remaining_text(reply, said[said_before:])
                    self._remember(question, " ".join([*said, text]).strip(), reply)
                if text:
                    yield gap + text
                    gap = " "

    def _remember(self, question: str, text: str, answer: Answer) -> None:
        latest = Exchange(question=question, answer=text, asked_at=answer.asked_at)
        self.history = [*self.history, latest][-MAX_TURNS:]
        self.dialogue = self.dialogue if answer.dialogue is None else answer.dialogue
        for effect in answer.effects:
            if effect.kind in ("steps", "forget"):
                self.steps = effect.steps
            if effect.kind == "forget":
                self.history, self.dialogue = [], {}


def _remaining_text(answer: Answer, pieces: list[str]) -> str:
    if answer.problem:
        raise RequestFailed("failed", answer.problem)
    if any(effect.kind == "media" for effect in answer.effects):
        return _NO_PLAYER
    rest = answer.text
    for piece in pieces:
        rest = rest.replace(piece, "", 1)
    return " ".join(rest.split())
