"""A typed conversation with the brain, for a caller that has no session."""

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
from services.bridge.house import House

_NO_PLAYER = "I can play music only on a tablet."


class Thread(BaseModel):
    history: list[Exchange] = []
    dialogue: dict[str, Any] = {}
    steps: Steps | None = None

    async def ask(
        self, house: House, question: str, device: str, key: str, priority: Priority
    ) -> AsyncGenerator[str]:
        """The answer as it is written. Afterwards, the thread has it too."""
        if not 0 < len(question := question.strip()) <= MAX_QUESTION:
            raise UserError(
                f"A question needs some words, and at most {MAX_QUESTION:,} characters."
            )
        context = Context(
            device=device, dialogue=self.dialogue, ongoing=ScreenActivity(steps=self.steps)
        )
        said: list[str] = []
        before = 0  # how much of that came from earlier tries

        def make() -> Think:
            nonlocal before
            before = len(said)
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

        def is_settled(chunk: Reply) -> bool:
            """An action's sentence is not: a retry would give it again."""
            if is_piece := isinstance(chunk, AnswerText) and chunk.ends_piece:
                said.append(chunk.text.strip())
            return is_piece

        gap = ""
        async with aclosing(house.stream(make, Answer, is_settled)) as replies:
            async for reply in replies:
                text = reply.text.strip() if isinstance(reply, AnswerText) else ""
                if isinstance(reply, Answer):
                    text = _unsaid(reply, said[before:])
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


def _unsaid(answer: Answer, pieces: list[str]) -> str:
    if answer.problem:
        raise RequestFailed("failed", answer.problem)
    if any(effect.kind == "media" for effect in answer.effects):
        return _NO_PLAYER
    rest = answer.text
    for piece in pieces:
        rest = rest.replace(piece, "", 1)
    return " ".join(rest.split())
