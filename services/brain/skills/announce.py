"""The announce skill says something in another room, or in all of them."""

import re
from datetime import time
from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from common.messages.brain import Room
from common.protocol import MAX_QUESTION
from services.brain.asking import NO, ask, waiting
from services.brain.language.stems import stems
from services.brain.language.wording import capitalised, clock_time, listed, with_stop
from services.brain.skill import Action, Cannot, Result, Situation, Skill, SpokenRequest
from services.brain.store import announcements

LONGEST = 500  # characters
MAX_WAITING = 20  # for one device
WORTH_SAYING_S = 10 * 60

_EVERYONE = (
    r"every ?(?:one|body|where)|every room|all (?:the )?(?:rooms|devices)|all"
    r"|the (?:whole )?(?:family|house)"
)
_A_SCREEN = {"tablet", "ipad", "device", "screen"}


class Send(Action):
    """Announce something on the other devices in the house."""

    verb = "send"
    asks_first = "always"
    text: Annotated[str, Field(max_length=MAX_QUESTION)] = ""
    room: Annotated[str, Field(max_length=100, description="Empty for all")] = ""
    urgent: SkipJsonSchema[bool] = False  # in the sleep hours too

    async def run(self, situation: Situation) -> Result:
        home, text = situation.config.home, " ".join(self.text.split())
        if not any(map(str.isalnum, text)):
            raise ask("What should I announce?", "text", self, situation)
        if len(text) > LONGEST:
            raise Cannot(f"That's too long to announce. Keep it to {LONGEST} characters.")
        if home.is_asleep_at(situation.now.time()) and not self.urgent:
            until = clock_time(time.fromisoformat(home.sleep_until))
            raise Cannot(f"It's sleep time until {until}, so I haven't announced it.")
        rooms = self._listening(situation)
        devices = [room.device for room in rooms]
        queued = [one.device for one in announcements.read(situation.db)]
        if any(queued.count(device) >= MAX_WAITING for device in devices):
            raise Cannot("Too many announcements are waiting. Please try again in a minute.")
        said = with_stop(capitalised(text))
        announcements.add(situation.db, devices, said, situation.now.timestamp() + WORTH_SAYING_S)
        names = list(dict.fromkeys(room.name for room in rooms))
        whom = listed(names) if len(names) < 4 else "everyone"
        return Result(f"Okay, I'm sending that to {whom}.")

    def _listening(self, situation: Situation) -> list[Room]:
        if not self.room or re.fullmatch(_EVERYONE, self.room.lower()):
            others = [room for room in situation.context.rooms if room.device != situation.device]
            if listening := [room for room in others if room.connected]:
                return listening
            raise Cannot("No other device is connected, so no one would hear it.")
        if not (named := _rooms_called(self.room, situation)):
            raise Cannot(f"I don't know a device called {self.room}.")
        if listening := [room for room in named if room.connected]:
            return listening
        raise Cannot(f"{named[0].name} isn't connected, so no one would hear it.")


def _rooms_called(said: str, situation: Situation) -> list[Room]:
    wanted, rooms = set(stems(said)), situation.context.rooms
    names = [(room, set(stems(room.name))) for room in rooms]
    wanted = wanted - _A_SCREEN or wanted
    exact = [room for room, name in names if wanted in (name, name - _A_SCREEN)]
    return exact or [room for room, name in names if wanted and wanted <= name]


_ANNOUNCE = re.compile(
    r"(?i)(?:announce|broadcast|(?:make|send) an announcement)\b[,:]? ?(?!the (?:time|date)\b)(.*)"
)
_TELL = re.compile(r"(?i)(?:tell|let|ask(?= every\w+ to )|say (?=to|in)) ?(?!me\b|us\b|an? )(.+)")
_ALL = re.compile(rf"(?i)(?:to )?(?:{_EVERYONE})\b(?! (?:in|on) )(?: know)?[,:]? ?(.*)")
_WHERE = re.compile(r"(?i)(?:every ?(?:one|body) )?(?:(?:to|in|on) )?(.+)")
_JOINT = re.compile(r"(?i)^(?:know\b[,:]? ?)?(?:that |to )?")
_SAID_FIRST = re.compile(
    r"(?i)(?!(?:if|when|once|go on|go ahead)\b)(\S+ .+)[,.!] (?:(?:so|please|can you) )*"
    rf"(?:tell (?:{_EVERYONE})|let (?:{_EVERYONE}) know)"
)
_CALL = re.compile(
    rf"(?i)call (?:{_EVERYONE}) ((?:down |in )?(?:for|to) "
    r"(?:breakfast|lunch|dinner|tea|supper|the \w+(?: room)?)|downstairs|upstairs|inside)"
)
_LONGEST_ROOM = 4  # words


def hear(heard: SpokenRequest) -> Action | None:
    if called := _CALL.fullmatch(heard.words):
        return Send(text=f"Please come {called[1]}")
    if first := _SAID_FIRST.fullmatch(heard.words):
        return Send(text=first[1])
    announces = _ANNOUNCE.fullmatch(heard.words)
    if not (found := announces or _TELL.fullmatch(heard.words)):
        asked = waiting(heard, (Send,))
        declines = NO.fullmatch(heard.request) or heard.request in ("cancel", "stop", "never mind")
        return asked.filled(text=heard.words) if asked and not declines else None
    rest = found[1]
    if (everyone := _ALL.fullmatch(rest)) and (rest[:3].lower() != "all" or rest[3:4] != " "):
        return Send(text=_JOINT.sub("", everyone[1]))
    is_addressed = not announces or re.match(r"(?i)(?:to|in|on) ", rest)
    if is_addressed and (send := _to_a_room(rest, heard.situation)):
        return send
    if not announces:
        return None
    # Not "in the kitchen", which is as likely to be where dinner is.
    text, _, room = rest.rpartition(" to ")
    if text and re.fullmatch(_EVERYONE, room.lower()):
        rest = text
    return Send(text=_JOINT.sub("", rest))


def _to_a_room(rest: str, situation: Situation) -> Send | None:
    where = _WHERE.fullmatch(rest)
    split = where[1].split() if where else []
    for length in range(min(_LONGEST_ROOM, len(split)), 0, -1):
        room = " ".join(split[:length]).strip(",:")
        if stems(split[length - 1]) and _rooms_called(room, situation):
            return Send(text=_JOINT.sub("", " ".join(split[length:])), room=room)
    if unknown := re.match(
        r"(?i)(the (?:\w+ )?(?:\w*room|kitchen|office|garage|hall))\b", " ".join(split)
    ):
        return Send(text=rest, room=unknown[1])
    return None


SKILL = Skill("announce", tools=(Send,), ability="make announcements", hear=hear, touches=(Send,))
