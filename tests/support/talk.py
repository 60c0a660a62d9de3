"""A conversation with the brain, which keeps what the gateway would keep between turns."""

import itertools
from datetime import UTC, datetime

from common.config import Config
from common.household import Household
from common.messages import AnswerText, Context, Delivery, Exchange, Think
from services.brain.chat import Chat
from services.brain.converse import Converser
from services.brain.engine import Brain
from services.brain.ledger import Ledger
from services.brain.skills import SKILLS


class Talk:
    def __init__(self, home, http, section):
        self.now = datetime(2027, 3, 1, 23, 5, tzinfo=UTC)  # a Monday
        self.max_sentences = None
        self.skills = list(SKILLS)
        self.history, self.dialogue, self.delivery = [], {}, Delivery()
        self.chunks = []
        self._home = home
        self._keys = itertools.count()
        converser = Converser(Chat(http, section), lambda: self.max_sentences)
        household = Household(home, Config())
        self._brain = Brain(
            self.skills, converser, Ledger(home), household, lambda zone: self.now.astimezone(zone)
        )
        self.configure()

    def configure(self, zone="UTC", *, online=(), **home):
        lines = [f"home.{key} = {value!r}" for key, value in {"zone": zone, **home}.items()]
        self._home.config_file.write_text("\n".join([*lines, *online]))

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
            context=Context(zone=zone, dialogue=self.dialogue, delivery=self.delivery),
            key=key or str(next(self._keys)),
            commit=commit,
            said=said,
        )
        answer = await self._brain.think(request, self.chunks.append)
        streamed = "".join(chunk.text for chunk in self.chunks if isinstance(chunk, AnswerText))
        assert streamed.strip() == answer.text
        self.history.append(Exchange(question=text, answer=answer.text, asked_at=answer.asked_at))
        self.dialogue = answer.dialogue or self.dialogue
        self.delivery = next((effect.delivery for effect in answer.effects), self.delivery)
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
