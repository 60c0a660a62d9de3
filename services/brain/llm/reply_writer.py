"""Writes the language model's reply to one question, running any tools that it calls."""

import re
from collections.abc import Callable, Sequence
from contextlib import aclosing

from common.cards import Emotion
from common.config.persona import Persona
from common.household.activity import Steps
from common.messages import Chunk
from common.messages.brain import Answer, AnswerText, Effect, Think
from common.speech.pieces import ends_sentence, split_pieces
from services.brain.executor import Executor
from services.brain.guards import unsafe_text
from services.brain.guards.claims import NOT_DONE, is_an_order, needs_a_tool
from services.brain.guards.how_to import FIRST_STEP, StepsFilter, is_a_how_to
from services.brain.guards.pipeline import GuardPipeline
from services.brain.guards.repetition import RepetitionDetector
from services.brain.guards.tool_text import ToolTextFilter
from services.brain.llm import constrained_call, prompt
from services.brain.llm.call_checker import BadCall, ToolCallChecker
from services.brain.llm.chat import MAX_TOKENS
from services.brain.llm.errors import LlmFailed, PromptTooLong, ToolsRefused
from services.brain.llm.prompt import ChatMessage
from services.brain.llm.prompt_sender import PromptSender
from services.brain.llm.tools import SEARCH, Relevance, Toolbox, as_tool_call
from services.brain.skill import ActionCall, Result, ToolCall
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
_PERSONAL = re.compile(r"(?i)\b(?:i|my|we|our|your?)\b")  # a web search cannot answer these

_CHARACTERS_PER_TOKEN = 4
_FEWEST_TOKENS = 40  # enough to finish a sentence
_SEARCH_READING_S = 10.0
_FINDINGS_MARGIN = 100  # tokens


class ReplyWriter:
    """Offers tools, runs the model's calls, and streams its guarded text for one question."""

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
        self._asked_at = prompt.timestamp_for(request.text, executor.now)
        self._is_how_to = is_a_how_to(request.text)
        self._checker = ToolCallChecker([], request.text)
        self._mistakes: list[ChatMessage] = []  # invalid calls and their error replies
        self._pieces: list[str] = []
        self._acted: Answer | None = None
        self._said_before_acting = ""
        self._shown: list[Effect] = []
        self._repetition = RepetitionDetector(persona.name)  # of the latest round

    def say(self, piece: str, emotion: Emotion | None = None, *, is_whole: bool = True) -> None:
        self._emit(AnswerText(route=ROUTE, text=f"{piece} ", ends_piece=is_whole, emotion=emotion))
        self._pieces.append(piece)

    def show_progress(self) -> None:
        self._emit(AnswerText(route=ROUTE, text=""))

    def answer(self) -> Answer:
        text, answer = " ".join(self._pieces), self._acted or Answer(route=ROUTE, text="")
        state = self._executor.dialogue if self._acted else self._executor.dialogue.after("", None)
        fields = {
            "text": text,
            "dialogue": state.model_dump() | {"last_answer": f"{self.request.said} {text}".strip()},
            "asked_at": self._asked_at,
            "effects": [*answer.effects, *self._shown],
        }
        return answer.model_copy(update=fields)

    def say_action_result(self, acted: Answer) -> None:
        """Says the actions' result, and withdraws the tools so that web text can't call one."""
        self._acted, self._said_before_acting = acted, " ".join(self._pieces)
        self._checker.tools = []
        if acted.text:
            self.say(acted.text, is_whole=False)  # held until its effects apply

    async def write(self, sender: PromptSender, max_sentences: int | None) -> None:
        said = sum(map(ends_sentence, split_pieces(self.request.said)))
        self._sentences = (max_sentences or MAX_TOKENS) - said
        if self._sentences <= 0 and not self._is_how_to:
            return
        if sender.info.calls_tools and not self._acted:
            tools = self._toolbox.relevant_to(self.request.text)
            if self.request.said:  # a resumed answer may contain web text, so allow no changes
                tools = [tool for tool in tools if tool.is_read_only]
            self._checker.tools = tools
        uses_schema = self._checker.tools and sender.info.supports_json_schema
        if uses_schema and not await self._call_with_schema(sender):
            return
        if not (self._checker.tools or self._acted) and needs_a_tool(self.request.text):
            self.say(NOT_DONE)
            return
        for number in range(1, MAX_ROUNDS + 1):
            if not await self._round(sender, is_last=number == MAX_ROUNDS):
                return

    async def _call_with_schema(self, sender: PromptSender) -> bool:
        """Asks for one call as JSON, and runs it. Tells whether the model must still answer."""
        text, fields = constrained_call.request_for(self.request.text, checker := self._checker)
        self._checker, written = ToolCallChecker([], self.request.text), ToolTextFilter()
        turn = [prompt.question(text, "")]
        try:
            async for delta in sender.stream(turn, constrained_call.MAX_TOKENS, fields=fields):
                written.feed(delta.text)
            if calls := written.calls():
                return await self._run([checker.check(calls[0])])
        except (BadCall, PromptTooLong):
            if checker.tools[0].relevance >= Relevance.LIKELY:  # in chat, it might invent a result
                self.say(_SAY_AGAIN)
                return False
        return True

    async def _round(self, sender: PromptSender, *, is_last: bool) -> bool:
        """Runs one completion and its tool calls. Tells whether another round is needed."""
        before, turn = len(self._pieces), self._turn_messages(sender)
        tools = [] if is_last else [tool.schema for tool in self._checker.tools]
        while prompt.count_tokens([*tools, *turn]) > sender.room and tools:
            tools.pop()
        self._checker.tools = self._checker.tools[: len(tools)]
        try:
            guards, calls = await self._stream(sender, turn, tools, is_last)
        except (ToolsRefused, PromptTooLong):
            if not tools:
                raise
            self._checker.tools = []
            return True
        if calls and tools:
            return await self._check(calls[:MAX_CALLS], " ".join(self._pieces[before:]))
        if guards.is_unsure:
            search = self._toolbox.tools[SEARCH]
            return await self._run([ActionCall(search.skill, search.action())])
        is_said_already = self.request.said and not (self._acted or self._mistakes)
        if guards.refusal:
            self.say(guards.refusal)
        elif len(self._pieces) == before and not is_said_already:
            if not self._repetition.was_caught or is_last:
                raise LlmFailed(_EMPTY)
            return True  # repeating the prompt is random, so another try usually works
        return False

    async def _check(self, written: list[ToolCall], said: str) -> bool:
        calls, mistakes = [], {}
        for at, call in enumerate(written):
            call.id = call.id or f"call{len(self._mistakes)}{at:04}"
            try:
                calls.append(self._checker.check(call))
            except BadCall as mistake:
                mistakes[at] = str(mistake)
        if mistakes:
            replies = [mistakes.get(at, _NOT_RUN) for at in range(len(written))]
            self._mistakes += prompt.tool_round(said, written, replies)
            return True
        return await self._run(calls)

    async def _run(self, calls: Sequence[ActionCall]) -> bool:
        """Runs the calls. Tells whether they gave the model something to answer from."""
        self.say_action_result(await self._executor.run(calls, ROUTE))
        return self._executor.has_findings

    def _turn_messages(self, sender: PromptSender) -> list[ChatMessage]:
        """Returns the prompt's messages from the question on."""
        request, done, is_llama = self.request, self._executor.done, sender.info.is_llama
        asked = prompt.in_steps(request.text) if self._is_how_to else request.text
        told = [self._result_for_model(result, sender) for _, result in done] if self._acted else []
        if told and sender.info.supports_json_schema:
            asked = prompt.with_findings(asked, told)
        turn = [prompt.question(asked, self._asked_at), *self._mistakes]
        if told and not sender.info.supports_json_schema:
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

    def _result_for_model(self, result: Result, sender: PromptSender) -> str:
        """Returns a result as text for the model, cut to fit its context and reading speed."""
        if not result.findings:
            return f"Already said aloud: {result.say}"
        asked = prompt.count_tokens([{"content": f"{self.request.text} {self.request.said}"}])
        room = (sender.room - asked - _FINDINGS_MARGIN) // len(self._executor.done)
        if (speed := sender.slot.tokens_a_second) and not result.is_house_state:
            room = min(room, max(round(speed * _SEARCH_READING_S), 2 * _FINDINGS_MARGIN))
        return prompt.shortened(result.findings, room)

    async def _stream(
        self, sender: PromptSender, turn: list[ChatMessage], tools: list[ChatMessage], is_last: bool
    ) -> tuple[GuardPipeline, list[ToolCall]]:
        request, info, said = self.request, sender.info, self.request.said
        reasoning = sender.reasoning_filter()
        is_begun = not said and turn[-1]["content"] == FIRST_STEP
        how_to = StepsFilter(said, is_begun=is_begun) if self._is_how_to else None
        self._repetition = RepetitionDetector(self.persona.name)
        may_search = info.calls_tools and SEARCH in self._toolbox.tools and not is_last
        guards = GuardPipeline(
            self.say,
            reasoning,
            list(self._toolbox.tools),
            repetition=self._repetition,
            sentences_left=self._sentences,
            ordered=is_an_order(request.text),
            searched=self._acted is not None,
            informed=any(result.is_house_state for _, result in self._executor.done),
            how_to=how_to,
            speed=request.context.delivery.speed,
            can_search=may_search and not (self._acted or _PERSONAL.search(request.text)),
        )
        budget = max(MAX_TOKENS - len(said) // _CHARACTERS_PER_TOKEN, _FEWEST_TOKENS)
        calls: list[ToolCall] = []
        out_of_tokens = False
        deltas = sender.stream(turn, budget, question=request.text, tools=tools)
        async with aclosing(deltas):
            async for delta in deltas:
                guards.feed(delta.text)
                calls += delta.calls
                out_of_tokens = out_of_tokens or delta.out_of_tokens
                if guards.is_finished or (guards.refusal and not tools):
                    break
        guards.close(cut_short=out_of_tokens, has_spoken=bool(said or self._pieces))
        if not out_of_tokens:
            sender.note_answer(reasoning)
        if how_to and how_to.has_begun and not (calls or guards.refusal or guards.is_unsure):
            self._show_steps(how_to.steps(request.text, cut_short=out_of_tokens))
        return guards, calls or guards.calls()

    def _show_steps(self, steps: Steps | None) -> None:
        self._shown = [Effect(kind="steps")]  # "next" must not lead into an earlier recipe
        if steps and any(map(unsafe_text.is_a_hazardous_step, steps.steps)):
            self.say(unsafe_text.NOT_SAFE)
        elif steps and any(map(unsafe_text.is_profane, steps.steps)):
            self.say(unsafe_text.NOT_FOR_CHILDREN)
        elif steps and len(steps.steps) > 1:
            self._shown = [Effect(kind="steps", steps=steps)]
            self.say(how_to_go_on(steps), is_whole=False)  # held until the card is there
