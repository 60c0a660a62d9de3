"""The language model's answer to an open question, with the tools that it calls on the way."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from common.bus.requester import RequestFailed
from common.cards import Emotion
from common.messages import Answer, AnswerText, Chunk, Effect, Exchange, Think
from common.ongoing import Steps
from common.persona import Persona
from common.speech.pieces import cut, ends_sentence
from services.brain.executor import Executor
from services.brain.guards.claims import NOT_DONE, is_an_order, needs_a_tool
from services.brain.guards.coarse import NOT_FOR_CHILDREN, is_coarse
from services.brain.guards.gate import Gate
from services.brain.guards.hazards import NOT_SAFE, is_a_hazardous_step
from services.brain.guards.numbered import FIRST_STEP, StepsFilter, is_a_how_to
from services.brain.guards.parroting import Parroting
from services.brain.guards.reasoning import ReasoningFilter
from services.brain.llm import prompt
from services.brain.llm.chat import (
    MAX_TOKENS,
    Chat,
    LlmAway,
    LlmFailed,
    LlmLost,
    PromptTooLong,
    ToolsRefused,
    Traits,
)
from services.brain.llm.prompt import ChatMessage
from services.brain.llm.tools import BadCall, Toolbox, as_tool_call
from services.brain.skill import ToolCall
from services.brain.skills.steps import how_to_go_on

ROUTE = "llm"
MAX_ROUNDS = 3  # the last has no tools
MAX_CALLS = 4  # in a round

_NOT_READY = "Sorry, I can't think about that one just now. Please ask me again in a little while."
_LOST = "Sorry, I lost my train of thought. Please ask me again."
_EMPTY = (
    "The language model gave no answer, or only reasoning, its prompt or broken tool calls. "
    "Use a model that can answer directly."
)
_NOT_RUN = "This was not run, because another call was wrong. Make it again."

_WARM_UP_RETRY_S = 1.0
_CHARACTERS_PER_TOKEN = 4
_FEWEST_TOKENS = 40  # enough to finish a sentence


class Converser:
    def __init__(
        self,
        chat: Chat,
        max_sentences: Callable[[], int | None],
        is_due_back: Callable[[], bool] = lambda: True,
    ) -> None:
        """`is_due_back` tells whether a server that is away is worth waiting for."""
        self._chat = chat
        self._max_sentences = max_sentences
        self._is_due_back = is_due_back
        self.crowding: str | None = None  # for the owner

    async def warm_up(self, persona: Persona, toolbox: Toolbox) -> None:
        """Puts the persona and the tools in the server's prompt cache, once there is a server."""
        while True:
            try:
                return await self.prime(persona, toolbox, [])
            except LlmFailed:
                await asyncio.sleep(_WARM_UP_RETRY_S)

    async def prime(self, persona: Persona, toolbox: Toolbox, history: Sequence[Exchange]) -> None:
        """Has the server read all of the next prompt but its question."""
        traits = await self._chat.traits()
        tools = toolbox.schemas(traits.context) if traits.calls_tools else []
        system = prompt.system(persona, has_tools=traits.calls_tools)
        room = traits.context - MAX_TOKENS - prompt.tokens([system, *tools])
        opening = [system, *prompt.fitted(history, [prompt.question("Hi", "")], room)]
        async for _ in self._chat.stream(opening, max_tokens=1, tools=tools):
            pass

    async def answer(
        self,
        request: Think,
        persona: Persona,
        toolbox: Toolbox,
        executor: Executor,
        emit: Callable[[Chunk], None],
        acted: Answer | None = None,
    ) -> Answer:
        """What follows `request.said`. If the server is away or dies, the caller asks again.

        `acted` is from a lookup that the executor has made already.
        """
        sentences = self._max_sentences() or MAX_TOKENS
        if toolbox.has_outside_tools:
            self._note_crowding(toolbox, await self._chat.traits())
        reply = _Reply(self._chat, request, persona, toolbox, executor, emit, sentences)
        if acted:
            reply.take(acted)
        try:
            await reply.write()
        except LlmLost as error:
            raise RequestFailed("unavailable", str(error), lost="llm") from None
        except LlmFailed as error:
            away = isinstance(error, LlmAway)
            if away and self._is_due_back():
                raise RequestFailed("unavailable", str(error)) from None
            reply.say(_NOT_READY if away else _LOST)
            return reply.answer().model_copy(update={"problem": str(error)})
        return reply.answer()

    def _note_crowding(self, toolbox: Toolbox, traits: Traits) -> None:
        left_out = ", ".join(toolbox.crowded_out(traits.context))
        self.crowding = left_out and (
            f"The language model's context of {traits.context:,} tokens has no room for "
            f"{left_out}. Allow fewer tools, or raise llm.context if its server has more."
        )


class _Reply:
    def __init__(
        self,
        chat: Chat,
        request: Think,
        persona: Persona,
        toolbox: Toolbox,
        executor: Executor,
        emit: Callable[[Chunk], None],
        sentences: int,
    ) -> None:
        self._chat, self._request, self._persona = chat, request, persona
        self._toolbox, self._executor, self._emit = toolbox, executor, emit
        self._sentences = sentences - sum(map(ends_sentence, cut(request.said)))
        self._asked_at = prompt.stamp(executor.now)
        self._history = request.history
        self._rounds: list[ChatMessage] = []
        self._pieces: list[str] = []
        self._acted: Answer | None = None
        self._is_how_to = is_a_how_to(request.text)
        self._shown: list[Effect] = []
        self._parroting = Parroting(persona.name)  # of the latest round

    def say(self, piece: str, emotion: Emotion | None = None, *, is_whole: bool = True) -> None:
        self._emit(AnswerText(route=ROUTE, text=f"{piece} ", ends_piece=is_whole, emotion=emotion))
        self._pieces.append(piece)

    def answer(self) -> Answer:
        text = " ".join(self._pieces)
        dialogue = (
            self._executor.dialogue if self._acted else self._executor.dialogue.after("", None)
        )
        fields = {
            "text": text,
            "dialogue": dialogue.model_dump()
            | {"last_answer": f"{self._request.said} {text}".strip()},
            "asked_at": self._asked_at,
        }
        answer = (self._acted or Answer(route=ROUTE, text="")).model_copy(update=fields)
        return answer.model_copy(update={"effects": [*answer.effects, *self._shown]})

    async def write(self) -> None:
        for number in range(1, MAX_ROUNDS + 1) if self._sentences > 0 or self._is_how_to else ():
            # Once an action has run, there may be text from outside, so no other may follow.
            may_call = number < MAX_ROUNDS and not self._acted
            before = len(self._pieces)
            calls, refusal = await self._round(may_call=may_call)
            if not calls:
                if refusal:
                    self.say(refusal)
                elif len(self._pieces) == before and (self._rounds or not self._request.said):
                    if self._parroting.was_caught and number < MAX_ROUNDS:
                        continue  # it is down to chance, so another try usually does
                    raise LlmFailed(_EMPTY)
                return
            named = [
                replace(one, id=one.id or f"call{number}{at:04}") for at, one in enumerate(calls)
            ]
            said = " ".join(self._pieces[before:])
            if not await self._run(named, said):
                return

    def take(self, acted: Answer, said: str = "") -> None:
        """Says what the executor has done, and puts it in the model's next prompt."""
        self._acted, done = acted, self._executor.done
        if acted.text:
            self.say(acted.text, is_whole=False)  # held until its effects apply
        calls = [call.written or as_tool_call(call) for call, _ in done]
        replies = [result.findings or f"Already said aloud: {result.say}" for _, result in done]
        self._rounds += prompt.tool_round(said, calls, replies)

    async def _run(self, calls: list[ToolCall], said: str) -> bool:
        """Returns whether the model is to have another round."""
        checked, mistakes = [], {}
        for at, call in enumerate(calls):
            try:
                # What was said before a cut may have come from outside.
                checked.append(self._toolbox.check(call, lookups_only=bool(self._request.said)))
            except BadCall as mistake:
                mistakes[at] = str(mistake)
        if mistakes:
            replies = [mistakes.get(at, _NOT_RUN) for at in range(len(calls))]
            self._rounds += prompt.tool_round(said, calls, replies)
            return True
        self.take(await self._executor.run(checked, ROUTE), said)
        return self._executor.has_findings

    async def _round(self, *, may_call: bool) -> tuple[list[ToolCall], str]:
        """The calls that may be run, and what to say if a guard stopped the model's words."""
        traits = await self._chat.traits()
        if not traits.calls_tools and needs_a_tool(self._request.text):
            return [], NOT_DONE
        system = prompt.system(self._persona, has_tools=traits.calls_tools)
        asked = prompt.in_steps(self._request.text) if self._is_how_to else self._request.text
        turn = [prompt.question(asked, self._asked_at), *self._rounds]
        if self._request.said and not self._rounds:
            turn += prompt.resumption(self._request.said, prefill=traits.can_prefill)
        elif self._request.said:
            turn[1] = turn[1] | {"content": self._request.said}
        elif self._is_how_to and traits.can_prefill and not traits.calls_tools:
            # A model that is too small for tools numbers its steps only if that is begun for it.
            turn += prompt.resumption(FIRST_STEP, prefill=True)
        room = traits.context - MAX_TOKENS - prompt.tokens([system])
        may_call = may_call and traits.calls_tools
        tools = self._toolbox.schemas(traits.context) if may_call else []
        if prompt.tokens([*tools, *turn]) > room:
            tools = []
        messages = [system, *prompt.fitted(self._history, turn, room - prompt.tokens(tools))]
        try:
            calls, refusal = await self._stream(messages, tools)
        except ToolsRefused:
            return await self._round(may_call=False)
        except PromptTooLong:
            if not self._history and not tools:
                raise
            may_call = may_call and bool(self._history)
            self._history = self._history[(len(self._history) + 1) // 2 :]
            return await self._round(may_call=may_call)
        return calls[:MAX_CALLS] if tools else [], refusal

    async def _stream(
        self, messages: list[ChatMessage], tools: list[ChatMessage]
    ) -> tuple[list[ToolCall], str]:
        said = self._request.said
        reasoning = ReasoningFilter(may_be_open=self._chat.opens_in_reasoning)
        is_begun = not said and messages[-1]["content"] == FIRST_STEP
        how_to = StepsFilter(said, is_begun=is_begun) if self._is_how_to else None
        self._parroting = Parroting(self._persona.name)
        gate = Gate(
            self.say,
            reasoning,
            self._toolbox.names,
            parroting=self._parroting,
            sentences=self._sentences,
            is_first=not (said or self._pieces),
            ordered=is_an_order(self._request.text),
            searched=self._acted is not None,
            informed=any(result.is_of_the_house for _, result in self._executor.done),
            how_to=how_to,
        )
        budget = max(MAX_TOKENS - len(said) // _CHARACTERS_PER_TOKEN, _FEWEST_TOKENS)
        calls: list[ToolCall] = []
        out_of_tokens = False
        async with aclosing(self._chat.stream(messages, budget, tools)) as deltas:
            async for delta in deltas:
                gate.feed(delta.text)
                if how_to and how_to.is_keeping and "\n" in delta.text:
                    self._emit(AnswerText(route=ROUTE, text=""))  # shows that it is still at work
                calls += delta.calls
                out_of_tokens = out_of_tokens or delta.out_of_tokens
                if gate.is_full or (gate.refusal and not tools):
                    break
        gate.close(cut_short=out_of_tokens, has_spoken=bool(said or self._pieces))
        if not out_of_tokens:
            self._chat.opens_in_reasoning = reasoning.was_open
        if how_to and how_to.has_begun and not (calls or gate.refusal):
            self._show(how_to.steps(self._request.text, cut_short=out_of_tokens))
        return calls or gate.calls(), gate.refusal

    def _show(self, steps: Steps | None) -> None:
        self._shown = [Effect(kind="steps")]  # "next" must not lead into an earlier recipe
        if steps and any(map(is_a_hazardous_step, steps.steps)):
            self.say(NOT_SAFE)
        elif steps and any(map(is_coarse, steps.steps)):
            self.say(NOT_FOR_CHILDREN)
        elif steps and len(steps.steps) > 1:
            self._shown = [Effect(kind="steps", steps=steps)]
            self.say(how_to_go_on(steps), is_whole=False)  # held until the card is there
