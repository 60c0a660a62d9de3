"""A conversation with the brain, which keeps what the gateway would keep between turns."""

import itertools
from datetime import UTC, datetime, timedelta

from common.config.live import LiveConfig
from common.config.settings import Config
from common.hosts.pool import HostPool
from common.messages.brain import AnswerText, Delivery, Exchange, Perform, Think
from services.brain.engine import Brain
from services.brain.guards.reasoning import ReasoningRecord
from services.brain.knowledge.web import WebClient
from services.brain.ledger import Ledger
from services.brain.llm.backend import LlmBackend, LlmPool
from services.brain.llm.chat import ChatClient
from services.brain.scheduling.board_publisher import BoardPublisher
from services.brain.skills import SKILLS
from services.gateway.turn.device import DeviceState


class Talk:
    def __init__(self, home, http, section, intents=None):
        self.now = datetime(2027, 3, 1, 23, 5, tzinfo=UTC)  # a Monday
        self.max_sentences = None
        self.skills = list(SKILLS)
        self.history, self.dialogue, self.delivery = [], {}, Delivery()
        self.device, self.rooms, self.interrupted = "1", [], False
        self.device_state, self.web = DeviceState(), WebClient()
        self.chunks = []
        self._home = home
        self._keys = itertools.count()
        self.intents = intents
        self.reasoning_record = ReasoningRecord(home.runtime / "llm.plain")
        self.reasoning_record.record("scripted", is_plain=True)  # as its warm-up would have shown
        self._backend = LlmBackend(
            ChatClient(http, section),
            lambda: self.max_sentences,
            reasoning_record=self.reasoning_record,
        )
        self.restart()
        self.configure()

    def restart(self):
        """A new brain, which knows only what is on disk."""
        self.ledger, live_config = Ledger(self._home), LiveConfig(self._home, Config())
        self._live_config = live_config
        clock = lambda zone: self.now.astimezone(zone)  # noqa: E731
        models = LlmPool(self._backend, HostPool(live_config), live_config.at_start.llm)
        self.brain = Brain(
            self.skills, models, self.ledger, live_config, clock, self.web, self._intents
        )
        self.publisher = BoardPublisher(self.ledger, live_config, lambda: self.now.timestamp())

    async def _intents(self):
        return self.intents

    def wait(self, **length):
        self.now += timedelta(**length)

    @property
    def deadlines(self):
        return self.publisher.board().deadlines

    def items(self, name="shopping"):
        return [item.text for item in self.publisher.lists(name).lists[0].items if not item.ticked]

    def context(self, zone=None):
        now = self.now.timestamp()
        due = [one for one in self.deadlines if one.due and one.due <= now]
        here = [one.id for one in due if one.device == self.device]
        context = self.device_state.context(self.dialogue)
        place = {"device": self.device, "zone": zone, "rooms": self.rooms, "ringing": here}
        return context.model_copy(update=place | {"interrupted": self.interrupted})

    async def touch(self, action, key="", **args):
        touch = Perform(action=action, args=args, context=self.context(), key=key)
        answer = await self.brain.perform(touch)
        for effect in answer.effects:
            self.device_state.apply(effect)
        return answer

    def configure(self, zone="UTC", *, online=(), **home):
        lines = [f"home.{key} = {value!r}" for key, value in {"zone": zone, **home}.items()]
        self._home.config_file.write_text("\n".join([*lines, *online]))
        self._live_config.reload()

    def go_online(self, outside, zone="UTC", **home):
        urls = [
            f'online.{one}_url = "{outside.url}"' for one in ("forecast", "geocoding", "search")
        ]
        self.configure(zone, online=["online.weather = true", *urls], **home)

    async def ask(self, text, *, commit=True, key=None, said="", zone=None):
        self.chunks = []
        request = Think(
            text=text,
            history=self.history,
            context=self.context(zone),
            key=key or str(next(self._keys)),
            commit=commit,
            said=said,
        )
        answer = await self.brain.think(request, self.chunks.append)
        streamed = "".join(chunk.text for chunk in self.chunks if isinstance(chunk, AnswerText))
        assert streamed.strip() == answer.text
        self.history.append(Exchange(question=text, answer=answer.text, asked_at=answer.asked_at))
        self.dialogue = answer.dialogue or self.dialogue
        for effect in answer.effects:
            self.device_state.apply(effect)
            self.delivery = effect.delivery if effect.kind == "deliver" else self.delivery
        return answer

    async def reply(self, questions):
        """To the last of `questions`, which " | " divides."""
        return [await self.ask(question) for question in questions.split(" | ")][-1].text

    async def route(self, question):
        return (await self.ask(question, commit=False)).route


def table(text):
    """Rows of cells that " => " divides."""
    rows = [tuple(line.strip().split(" => ")) for line in text.strip().splitlines()]
    return [row if len(row) > 1 else row[0] for row in rows]
