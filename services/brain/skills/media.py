"""The media skill plays radio and music. Each effect holds the whole state, so it can repeat."""

import re
from abc import abstractmethod
from typing import Annotated, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from common.household.activity import MAX_VOLUME, Media
from common.lang.en.words import STOP_WORDS
from common.messages.brain import Effect
from common.protocol import MAX_QUESTION
from services.brain.knowledge.media_search import adjacent_media, find_media
from services.brain.language.grammar import ASKING, first_said, is_made_of, sentences, words
from services.brain.skill import Action, BoundedInt, Cannot, Result, Situation, Skill, SpokenRequest

_OFF = "Radio and music are off. A grown-up can turn them on, on the owner's page."
_VOLUME_STEP = 2


class _MediaAction(Action):
    repeatable = has_effects = True
    # Identifies the track or station that a card action was meant for.
    stamp: SkipJsonSchema[Annotated[str, Field(max_length=64)]] = ""

    async def run(self, situation: Situation) -> Result:
        media = situation.context.ongoing.media
        if not situation.config.media.enabled and not isinstance(self, StopMedia):
            raise Cannot(_OFF)
        if not media or (media.state == "stopped" and not isinstance(self, ResumeMedia)):
            raise Cannot("Nothing is playing.")
        if self.stamp and self.stamp != media.stamp:
            return Result("Okay.")  # it has been done already
        return await self.on(media, situation)

    @abstractmethod
    async def on(self, media: Media, situation: Situation) -> Result: ...


class Play(Action):
    """Play a radio station, or the family's music."""

    verb = "play"
    repeatable = has_effects = True
    query: Annotated[str, Field(max_length=MAX_QUESTION, description="A name, or empty")] = ""

    async def run(self, situation: Situation) -> Result:
        if not situation.config.media.enabled:
            raise Cannot(_OFF)
        return _playing(await find_media(self.query[:200], situation), situation)


class PauseMedia(_MediaAction):
    """Pause the music or the radio."""

    verb = "pause"

    async def on(self, media: Media, situation: Situation) -> Result:
        return _changed("Paused.", media, state="paused")


class ResumeMedia(_MediaAction):
    """Resumes the music or the radio."""

    verb = "resume"

    async def on(self, media: Media, situation: Situation) -> Result:
        return _changed("Okay.", media, state="playing")


class StopMedia(_MediaAction):
    """Stop the music or the radio."""

    verb = "stop"

    async def on(self, media: Media, situation: Situation) -> Result:
        return _changed("Okay.", media, state="stopped")


class Next(_MediaAction):
    """Go to the next track or station."""

    verb = "next"
    step: SkipJsonSchema[Literal[1, -1]] = 1

    async def on(self, media: Media, situation: Situation) -> Result:
        if following := await adjacent_media(media, self.step, situation):
            return _playing(following, situation)
        return _changed("That was the last track.", media, state="stopped")


class Volume(_MediaAction):
    """Set the music's volume, from 1 to 10."""

    verb = "volume"
    level: BoundedInt | Literal["up", "down"]

    async def on(self, media: Media, situation: Situation) -> Result:
        if isinstance(self.level, int) and not 1 <= self.level <= MAX_VOLUME:
            raise Cannot(f"The volume goes from 1 to {MAX_VOLUME}.")
        step = _VOLUME_STEP if self.level == "up" else -_VOLUME_STEP
        level = self.level if isinstance(self.level, int) else media.volume + step
        level = min(max(level, 1), MAX_VOLUME)
        return _changed(f"Volume {level}.", media, volume=level)


class NowPlaying(_MediaAction):
    """Says what is playing."""

    verb = "what"

    async def on(self, media: Media, situation: Situation) -> Result:
        return Result(f"This is {media.title}.", note={})


class PlaybackFailed(_MediaAction):
    """The page could not play it."""

    verb = "lost"

    async def on(self, media: Media, situation: Situation) -> Result:
        stopped = Effect(kind="media", media=media.model_copy(update={"state": "stopped"}))
        what = "can't play" if media.kind == "file" else "have lost"
        return Result(f"Sorry, I {what} {media.title}.", effects=(stopped, Effect(kind="say")))


def _playing(media: Media, situation: Situation) -> Result:
    before = situation.context.ongoing.media or media
    return _changed(f"Playing {media.title}.", media, volume=before.volume)


def _changed(said: str, media: Media, **changes: object) -> Result:
    effect = Effect(kind="media", media=media.model_copy(update=changes))
    return Result(said, effects=(effect,), note={})


_MUSIC = r"(?:(?:the|this|my|that) )?(?:music|radio|song|track|station|playback)"
_ONE = r"(?:song|track|station|tune)"
# These name the music, so they are ours whether or not any is playing.
_NAMED: dict[Action, re.Pattern[str]] = {
    PauseMedia(): sentences(rf"pause {_MUSIC}"),
    ResumeMedia(): sentences(rf"(?:resume|unpause|continue) {_MUSIC}"),
    StopMedia(): sentences(
        rf"(?:stop|(?:turn|switch) off) {_MUSIC}|(?:(?:turn|switch) )?{_MUSIC} off|stop playing"
    ),
    Next(): sentences(
        rf"(?:(?:play|go to|skip to) )?(?:the )?next {_ONE}|(?:skip|change) (?:the |this )?{_ONE}"
    ),
    Next(step=-1): sentences(rf"(?:(?:play|go back to) )?(?:the )?(?:previous|last) {_ONE}"),
    Volume(level="up"): sentences(rf"(?:turn |make )?{_MUSIC} (?:up|louder)|turn up {_MUSIC}"),
    Volume(level="down"): sentences(
        rf"(?:turn |make )?{_MUSIC} (?:down|quieter|softer)|(?:turn down|lower) {_MUSIC}"
    ),
    NowPlaying(): sentences(
        rf"(?:what|which) (?:{_ONE} )?is (?:playing|this {_ONE})(?: now)?",
        rf"(?:what|which) {_ONE} is this",
        r"what (?:am i|are we) listening to",
    ),
}
_VOLUME = r"(?:the )?(?:volume|sound)"
# These are ours only while something is playing or paused.
_UNNAMED: dict[Action, re.Pattern[str]] = {
    PauseMedia(): sentences(r"pause(?: it| that)?"),
    ResumeMedia(): sentences(r"(?:resume|unpause|continue|play|keep playing)(?: it)?"),
    Next(): sentences(r"next(?: 1)?|skip(?: it| this(?: 1)?)?"),
    Next(step=-1): sentences(r"previous|(?:go )?back"),
    Volume(level="up"): sentences(
        rf"(?:a (?:little|bit) )?louder|(?:turn )?(?:it|{_VOLUME}) up",
        rf"(?:turn up|increase|raise) {_VOLUME}",
        r"(?:(?:that|it) is )?too quiet|i cannot hear it",
    ),
    Volume(level="down"): sentences(
        r"(?:a (?:little|bit) )?(?:quieter|softer)|(?:(?:that|it) is )?too loud|not so loud",
        rf"(?:turn )?(?:it|{_VOLUME}) down|(?:turn down|decrease|lower) {_VOLUME}",
    ),
}
_LEVEL = re.compile(r"(?:\w+ )?(?:the )?(?:music )?volume (?:\w+ ){0,3}(\d{1,3})( percent)?")
_STOP = sentences(r"stop(?: stop)*(?: it| that)?(?: now)?|turn it off", STOP_WORDS)
_ABOUT_IT = ASKING | words("""
    1 after ahead another artist called change current currently different listen listening move
    next of on play playing playlist put radio right sang sings skip song start station title track
    tune who
""")
_PLAY = re.compile(
    r"(?i)(?:(?:I(?: want|'d like| would like) to|can I) )?(?:play|shuffle|listen to"
    r"|tune (?:in )?to|(?:put|turn|switch) on(?= (?:some |the |my )?(?:music|radio)))\b ?(.*)"
    r"|(?:put|turn|switch) (?:some |the |my )?(music|radio) on"
)
_A_GAME = re.compile(
    r"\b(?:games?|with|questions|spy|trivia|quiz|chess|cards|seek|tag|pretend|outside|scissors|toe"
    r"|peekaboo|charades|football|soccer|minecraft|roblox"
    r"|hangman|says|rather|riddles?|movie|video|voicemail|messages?)\b|\blisten to (?:me|this)$"
    r"|\bplay (?:dead|catch|fetch|house)$|\ban? (?:\w+ )?(?:joke|story)$"
)
_JOINS_IN = re.compile(r"(?i)\b(?:I|we|let.?s|to) play\b")  # as in "can I play Minecraft?"


def hear(heard: SpokenRequest) -> Action | None:
    request, context = heard.request, heard.situation.context
    media = context.ongoing.media if heard.situation.config.media.enabled else None
    is_on = media is not None and media.state != "stopped"
    if action := first_said(_NAMED, request) or (is_on and _while_on(heard)):
        return action
    if not (found := _PLAY.fullmatch(heard.words)) or _A_GAME.search(request):
        return None
    query = found[1] or found[2] or ""
    if media and media.state == "paused" and query.lower() in ("music", "the music"):
        return ResumeMedia()
    is_plainly_ours = re.search(r"\b(?:music|radio|songs?|station|playlist|album|fm)\b", request)
    return Play(query=query) if heard.situation.config.media.enabled or is_plainly_ours else None


def last_resort(heard: SpokenRequest) -> Action | None:
    """Takes "play Baby Shark" while music is off, in order to say that it is off."""
    found = _PLAY.fullmatch(heard.words)
    is_a_game = _A_GAME.search(heard.request) or _JOINS_IN.search(heard.situation.question)
    return Play(query=found[1]) if found and found[1] and not is_a_game else None


def _while_on(heard: SpokenRequest) -> Action | None:
    request, situation = heard.request, heard.situation
    if _STOP.fullmatch(request):
        return None if situation.context.interrupted else StopMedia()  # speech is stopped first
    if level := _LEVEL.fullmatch(request):
        return Volume(level=max(round(int(level[1]) / 10), 1) if level[2] else int(level[1]))
    if re.search(rf"\b(?:{_ONE}|playing)\b", request) and is_made_of(request, _ABOUT_IT):
        if re.search(r"\b(?:next|skip|after|another|different)\b", request):
            return Next()
        if re.search(r"\b(?:what|which|who|name|title|tell)\b", request):
            return NowPlaying()
    return None if situation.subject == "bible" else first_said(_UNNAMED, request)


SKILL = Skill(
    "media",
    tools=(Play, StopMedia, PauseMedia, Next, Volume),
    ability="play music and radio",
    is_on=lambda config: config.media.enabled,
    hear=hear,
    last_resort=last_resort,
    touches=(PauseMedia, ResumeMedia, StopMedia, Next, Volume, PlaybackFailed),
)
