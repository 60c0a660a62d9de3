"""The language model's reply to one question, with any tool that it calls on the way."""

import re
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from common.cards import Emotion
from common.config.persona import Persona
from common.household.activity import Steps
from common.messages import Chunk
from common.messages.brain import Answer, AnswerText, Effect, Think
from common.speech.pieces import cut, ends_sentence
from services.brain.executor import Executor
from services.brain.guards.claims import NOT_DONE, is_an_order, needs_a_tool
from services.brain.guards.coarse import NOT_FOR_CHILDREN, is_coarse
from services.brain.guards.gate import Gate
from services.brain.guards.hazards import NOT_SAFE, is_a_hazardous_step
from services.brain.guards.numbered import FIRST_STEP, StepsFilter, is_a_how_to
from services.brain.guards.parroting import Parroting
from services.brain.guards.reasoning import ReasoningFilter
from services.brain.guards.tool_text import ToolTextFilter
from services.brain.llm import filling, prompt
from services.brain.llm.chat import MAX_TOKENS
from services.brain.llm.failures import LlmFailed, PromptTooLong, ToolsRefused
from services.brain.llm.offer import BadCall, Offer
from services.brain.llm.prompt import ChatMessage
from services.brain.llm.prompter import Prompter
from services.brain.llm.tools import SEARCH, Fit, Toolbox, as_tool_call
from services.brain.skill import Call, Result, ToolCall
from services.brain.skills.steps import how_to_go_on

ROUTE = "llm"
MAX_ROUNDS = 3  # the last has no tools
MAX_CALLS = 4  # in a round

_EMPTY = (
    "The language model gave no answer, or only reasoning, its prompt or broken tool calls. "
    "Use a model that can answer directly."
)
_NOT_RUN = "This was not run, because another call was wrong. Make it again."
_SAY_AGAIN = "Sorry, I didn't quite follow. Could you say that another way?"
_PERSONAL = re.compile(r"(?i)\b(?:i|my|we|our|your?)\b")  # the web cannot know it

_CHARACTERS_PER_TOKEN = 4
_FEWEST_TOKENS = 40  # enough to finish a sentence
_SEARCH_READING_S = 10.0
_AROUND_FINDINGS = 100  # tokens


class Reply:
    def __init__(
        self,
        request: Think,
        persona: Persona,
        toolbox: Toolbox,
        executor: Executor,
        emit: Callable[[Chunk], None],
    ) -> None:
        self.request, self.persona = request, persona
        self._toolbox, self._executor, self._emit = toolbox, executor, emit
        self._sentences = MAX_TOKENS  # that may still be said
        self._asked_at = prompt.stamp(request.text, executor.now)
        self._is_how_to = is_a_how_to(request.text)
        self._offer = Offer([], request.text)
        self._mistakes: list[ChatMessage] = []  # its wrong calls, and what it was told of them
        self._pieces: list[str] = []
        self._acted: Answer | None = None
        self._said_before_acting = ""
        self._shown: list[Effect] = []
        self._parroting = Parroting(persona.name)  # of the latest round

    def say(self, piece: str, emotion: Emotion | None = None, *, is_whole: bool = True) -> None:
        self._emit(AnswerText(route=ROUTE, text=f"{piece} ", ends_piece=is_whole, emotion=emotion))
        self._pieces.append(piece)

    def show_progress(self) -> None:
        self._emit(AnswerText(route=ROUTE, text=""))

    def answer(self) -> Answer:
        text = " ".join(self._pieces)
        dialogue = (
            self._executor.dialogue if self._acted else self._executor.dialogue.after("", None)
        )
        fields = {
            "text": text,
            "dialogue": dialogue.model_dump()
            | {"last_answer": f"{self.request.said} {text}".strip()},
            "asked_at": self._asked_at,
        }
        answer = (self._acted or Answer(route=ROUTE, text="")).model_copy(update=fields)
        return answer.model_copy(update={"effects": [*answer.effects, *self._shown]})

    def take(self, acted: Answer) -> None:
        """Says what the executor has done. No other action follows, as outside text may."""
        self._acted, self._said_before_acting = acted, " ".join(self._pieces)
        self._offer = Offer([], self.request.text)
        if acted.text:
            self.say(acted.text, is_whole=False)  # held until its effects apply

    async def write(self, prompter: Prompter, max_sentences: int | None) -> None:
        said = sum(map(ends_sentence, cut(self.request.said)))
        self._sentences = (max_sentences or MAX_TOKENS) - said
        if self._sentences <= 0 and not self._is_how_to:
            return
        if prompter.traits.calls_tools and not self._acted:
            self._make_offer()
        fills = self._offer.tools and prompter.traits.holds_to_a_schema
        if fills and not await self._fill(prompter):
            return
        if not (self._offer.tools or self._acted) and needs_a_tool(self.request.text):
            self.say(NOT_DONE)
            return
        for number in range(1, MAX_ROUNDS + 1):
            if not await self._round(prompter, is_last=number == MAX_ROUNDS):
                return

    def _make_offer(self) -> None:
        tools = self._toolbox.about(self.request.text)
        if self.request.said:  # what was said before a cut may have come from outside
            tools = [tool for tool in tools if tool.only_looks_up]
        self._offer = Offer(tools, self.request.text)

    async def _fill(self, prompter: Prompter) -> bool:
        """Runs the call that the model makes, if any. Tells whether it is still to answer."""
        text, fields = filling.request_for(self.request.text, offer := self._offer)
        self._offer, written = Offer([], self.request.text), ToolTextFilter()
        turn = [prompt.question(text, "")]
        try:
            async for delta in prompter.stream(turn, filling.MOST_TOKENS, fields=fields):
                written.feed(delta.text)
            if calls := written.calls():
                return await self._run([offer.check(calls[0])])
        except (BadCall, PromptTooLong):
            if offer.tools[0].fit >= Fit.LIKELY:  # in talk, it might make up the result
                self.say(_SAY_AGAIN)
                return False
        return True

    async def _round(self, prompter: Prompter, *, is_last: bool) -> bool:
        """Tells whether the model is to have another."""
        before, turn = len(self._pieces), self._turn(prompter)
        tools = [] if is_last else [tool.schema for tool in self._offer.tools]
        while prompt.tokens([*tools, *turn]) > prompter.room and tools:
            tools.pop()
        self._offer.tools = self._offer.tools[: len(tools)]
        try:
            gate, calls = await self._stream(prompter, turn, tools, is_last=is_last)
        except (ToolsRefused, PromptTooLong):
            if not tools:
                raise
            self._offer.tools = []
            return True
        if calls and tools:
            return await self._check(calls[:MAX_CALLS], " ".join(self._pieces[before:]))
        if gate.is_unsure:
            search = self._toolbox.tools[SEARCH]
            return await self._run([Call(search.skill, search.action())])
        is_said_already = self.request.said and not (self._acted or self._mistakes)
        if gate.refusal:
            self.say(gate.refusal)
        elif len(self._pieces) == before and not is_said_already:
            if not self._parroting.was_caught or is_last:
                raise LlmFailed(_EMPTY)
            return True  # it is down to chance, so another try usually does
        return False

    async def _check(self, written: list[ToolCall], said: str) -> bool:
        number = len(self._mistakes)
        named = [
            replace(one, id=one.id or f"call{number}{at:04}") for at, one in enumerate(written)
        ]
        calls, mistakes = [], {}
        for at, call in enumerate(named):
            try:
                calls.append(self._offer.check(call))
            except BadCall as mistake:
                mistakes[at] = str(mistake)
        if mistakes:
            replies = [mistakes.get(at, _NOT_RUN) for at in range(len(named))]
            self._mistakes += prompt.tool_round(said, named, replies)
            return True
        return await self._run(calls)

    async def _run(self, calls: Sequence[Call]) -> bool:
        """Tells whether there is something for the model to answer from."""
        self.take(await self._executor.run(calls, ROUTE))
        return self._executor.has_findings

    def _turn(self, prompter: Prompter) -> list[ChatMessage]:
        """The messages from the question on."""
        request, done, is_llama = self.request, self._executor.done, prompter.traits.is_llama
        asked = prompt.in_steps(request.text) if self._is_how_to else request.text
        told = [self._told(result, prompter) for _, result in done] if self._acted else []
        if told and prompter.traits.holds_to_a_schema:
            asked = prompt.with_findings(asked, told)
        turn = [prompt.question(asked, self._asked_at), *self._mistakes]
        if told and not prompter.traits.holds_to_a_schema:
            calls = [call.written or as_tool_call(call) for call, _ in done]
            turn += prompt.tool_round(self._said_before_acting, calls, told)
        if request.said and turn[1:]:
            turn[1] = turn[1] | {"content": request.said}
        elif request.said:
            turn += prompt.resumption(request.said, prefill=is_llama)
        elif self._is_how_to and is_llama:
            # A small model numbers its steps only if that is begun for it.
            turn += prompt.resumption(FIRST_STEP, prefill=True)
        return turn

    def _told(self, result: Result, prompter: Prompter) -> str:
        """What the model is told of a result, in the room and the time that there is."""
        if not result.findings:
            return f"Already said aloud: {result.say}"
        asked = prompt.tokens([{"content": f"{self.request.text} {self.request.said}"}])
        room = (prompter.room - asked - _AROUND_FINDINGS) // len(self._executor.done)
        if (speed := prompter.slot.tokens_a_second) and not result.is_of_the_house:
            room = min(room, max(round(speed * _SEARCH_READING_S), 2 * _AROUND_FINDINGS))
        return prompt.shortened(result.findings, room)

    async def _stream(
        self,
        prompter: Prompter,
        turn: list[ChatMessage],
        tools: list[ChatMessage],
        *,
        is_last: bool,
    ) -> tuple[Gate, list[ToolCall]]:
        request, traits, said = self.request, prompter.traits, self.request.said
        reasoning = ReasoningFilter(may_be_open=prompter.server.may_reason(traits))
        is_begun = not said and turn[-1]["content"] == FIRST_STEP
        how_to = StepsFilter(said, is_begun=is_begun) if self._is_how_to else None
        self._parroting = Parroting(self.persona.name)
        may_search = traits.calls_tools and SEARCH in self._toolbox.tools and not is_last
        gate = Gate(
            self.say,
            reasoning,
            list(self._toolbox.tools),
            parroting=self._parroting,
            sentences=self._sentences,
            ordered=is_an_order(request.text),
            searched=self._acted is not None,
            informed=any(result.is_of_the_house for _, result in self._executor.done),
            how_to=how_to,
            speed=request.context.delivery.speed,
            can_search=may_search and not (self._acted or _PERSONAL.search(request.text)),
        )
        budget = max(MAX_TOKENS - len(said) // _CHARACTERS_PER_TOKEN, _FEWEST_TOKENS)
        calls: list[ToolCall] = []
        out_of_tokens = False
        deltas = prompter.stream(turn, budget, question=request.text, tools=tools)
        async with aclosing(deltas):
            async for delta in deltas:
                gate.feed(delta.text)
                calls += delta.calls
                out_of_tokens = out_of_tokens or delta.out_of_tokens
                if gate.is_full or (gate.refusal and not tools):
                    break
        gate.close(cut_short=out_of_tokens, has_spoken=bool(said or self._pieces))
        if not out_of_tokens:
            prompter.server.note_answer(traits, reasoning)
        if how_to and how_to.has_begun and not (calls or gate.refusal or gate.is_unsure):
            self._show(how_to.steps(request.text, cut_short=out_of_tokens))
        return gate, calls or gate.calls()

    def _show(self, steps: Steps | None) -> None:
        self._shown = [Effect(kind="steps")]  # "next" must not lead into an earlier recipe
        if steps and any(map(is_a_hazardous_step, steps.steps)):
            self.say(NOT_SAFE)
        elif steps and any(map(is_coarse, steps.steps)):
            self.say(NOT_FOR_CHILDREN)
        elif steps and len(steps.steps) > 1:
            self._shown = [Effect(kind="steps", steps=steps)]
            self.say(how_to_go_on(steps), is_whole=False)  # held until the card is there
