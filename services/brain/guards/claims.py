"""Detects the model claiming to have done something. Only an action's result may say that."""

import re

from services.brain.language.grammar import sentences
from services.brain.language.normalise import normal_words, normalise

NOT_DONE = "Sorry, I can't do that."


class _Verbs:
    def __init__(self, listed: str) -> None:
        """Each verb is listed as its plain form, its past forms and its -ing form."""
        forms = zip(*(verb.split() for verb in listed.split(",")), strict=True)
        self.plain, self.past, self.ongoing = (f"(?:{'|'.join(form)})" for form in forms)

    @property
    def by_me(self) -> str:
        future = "(?:i will|i shall|i am going to|let me)"
        return (
            rf"\b(?:i (?:have |had )?{_JUST}{self.past}|i am {_JUST}{self.ongoing}"
            rf"|{future} {_JUST}{self.plain})\b"
        )


_JUST = r"(?:(?:just|already|now|also|all|successfully|definitely|(?:go|gone|went) ahead and) )*"
_ON_ANYTHING = """
    text texted texting, message messaged messaging, e?mail e?mailed e?mailing,
    dial diall?ed diall?ing, phone phoned phoning, call called calling, ring rang|rung ringing,
    order ordered ordering, book booked booking, buy bought buying, remind reminded reminding,
    wake woken? waking, schedule scheduled scheduling, notify notified notifying,
    alert alerted alerting, contact contacted contacting, roll rolled rolling,
    (?:un)?lock (?:un)?locked (?:un)?locking, flip flipped flipping, reserve reserved reserving,
    pay paid paying, print printed printing, send sent sending
"""
_ON_A_THING = """
    set set setting, start started starting, stop stopped stopping, add added adding,
    put put putting, remove removed removing, delete deleted deleting, clear cleared clearing,
    cancel cancell?ed cancell?ing, save saved saving, create created creating, make made making,
    turn turned turning, switch switched switching, dim dimmed dimming, play played playing,
    pause paused pausing, open opened opening, close closed closing, change changed changing,
    update updated updating, raise raised raising, lower lowered lowering, let let letting,
    adjust adjusted adjusting, tell told telling, ask asked asking, write wrote|written writing,
    erase erased erasing, empty emptied emptying, increase increased increasing,
    reset reset resetting, place placed placing, note noted noting, activate activated activating
"""
_ALWAYS, _SOMETIMES = _Verbs(_ON_ANYTHING), _Verbs(_ON_A_THING)
_ANY = _Verbs(f"{_ON_ANYTHING},{_ON_A_THING}")
_DEVICE = (
    r"(?:timers?|alarms?|reminders?|lists?|calendar|notes?|messages?|texts?|e?mails?|lights?"
    r"|lamps?|music|songs?|playlist|radio|volume|tv|television|thermostat|heating|oven|doors?"
    r"|fan|order|appointment|countdown)"
)
_FAMILY = r"(?:mom|mum|mommy|mummy|dad|daddy|grand(?:ma|pa|ad)|parents)"
_THING = rf"(?:{_DEVICE}|{_FAMILY})"
_YES = r"(?:ok|okay|sure(?: thing)?|alright|all right|got it|no problem|of course|you got it)"
_START = rf"^(?:(?:{_YES}|done|yes|great|there) )*"
_IS = r"(?:is|are|has been|have been)"

_ORDER = sentences(
    rf"{_ALWAYS.plain}\b(?! (?:me|you) (?!a |an |at |in |to |up|about))(?!.* (?:by|from) \w+$)",
    rf"(?!tell|ask|write|make){_SOMETIMES.plain}\b.*\b{_THING}\b",
    r"(?:turn|switch)\b.*\b(?:on|off|up|down)\b|(?:tell|ask) (?!me\b|us\b|an? |the )",
    r"remember (?:that|to|my)\b|(?:speak|talk)\b.*\b(?:slow|fast|quick|loud|quiet|soft)",
)
# Narrower, since these are refused without asking the model: "call me Ishmael" is just talk.
_NEEDS_A_TOOL = sentences(
    r"(?:turn|switch) (?:(?:on|off|up|down) (?:the|my|our|all) .+|(?:\w+ ){1,4}(?:on|off))$",
    r"(?:(?:un)?lock|open|close|shut|dim|start|preheat) (?:the|my|our) (?:\w+ )?"
    r"(?:doors?|garage|gate|blinds|curtains|windows?|lights?|oven|car|dishwasher"
    r"|washing machine)\b",
    rf"(?:text|message|e ?mail|call|phone|ring) (?:my |our )?{_FAMILY}\b",
    r"send (?:an? )?(?:text|message|e ?mail) to\b|(?:order|buy|book) (?:me|us)\b",
)
_I_DID = sentences(
    # "I call it a nest" names a thing, and "I'll tell you about lights" only talks.
    rf"{_ALWAYS.by_me}(?! (?:it|them|this|that|myself) (?!for|now|to))",
    rf"{_SOMETIMES.by_me}(?! (?:you|me) (?:an?|about|some|more|how|why|what)\b)"
    rf"(?: \w+){{0,8}} {_THING}\b",
    r"\bi will (?:make|be) sure\b",
    rf"\bi have {_JUST}(?:set|saved|turned|switched|cancell?ed|deleted|done (?:it|that))\b",
)
_IT_IS_SO = sentences(
    rf"{_START}(?:[\w/]+ ){{0,4}}{_DEVICE} (?:{_IS} )?{_JUST}{_ANY.past}"
    r"(?: (?:off|on|up|down|now|successfully))*(?:$| (?:for|at|to) (?:\d|you|an? (?:hour|minute)))",
    rf"\byour (?:\w+ ){{0,3}}{_DEVICE}(?: \w+){{0,4}} (?:{_IS}|will) {_JUST}"
    rf"(?:{_ANY.past}|on|off|running|go off|ring)\b",
    r"\b(?:is|are) on (?:the|your) (?:shopping |to do )?list\b(?! of)",
    rf"\b{_DEVICE} (?:is|are) now (?:on|off|playing|running)\b|^now playing\b",
    rf"\b(?:has|have) been {_JUST}{_ANY.past} (?:\w+ ){{0,3}}(?:your|the) (?:\w+ )?{_DEVICE}\b",
    rf"{_START}(?:{_ANY.past}|{_ANY.ongoing})(?: \w+){{0,6}}"
    rf" (?:to your (?:\w+ )?list|{_THING} (?:now|for you))$",
)
# After an order, far less is enough to be taken for a yes.
_OBEYED = sentences(
    _ANY.by_me,
    rf"{_START}(?:{_ANY.past}|{_ANY.ongoing})\b(?! (?:me|us)\b)|^{_YES}$",
    rf"{_START}(?:it is |that is |consider it |you are )?(?:all )?(?:done|set|will do|on it)\b",
    rf"\b(?:is|are|has|have|been|was|were|will be) {_JUST}"
    rf"(?:{_ANY.past}|playing|running|on its way)\b",
    r"\b(?:is|are) (?:now )?(?:on|off)(?: now)?$|\bis (?:now )?on (?:your|the) (?:\w+ )?list\b",
    r"\bi (?:will|shall) (?:do|remember|speak|talk)\b|\bi am on it\b",
)
_LOOKED = sentences(
    rf"\bi (?:have )?{_JUST}(?:searched|checked|googled|looked (?:\w+ )?(?:up|online))\b",
    r"\b(?:according to|based on) my search\b",
)
_DENIED = re.compile(r"\b(?:cannot|not|never|unable|if|wish)\b")
_DENIAL_REACH = 12  # characters before a claim
_QUOTED = re.compile(r"[\"“][^\"”]*(?:[\"”]|$)")


def is_an_order(question: str) -> bool:
    return bool(_ORDER.match(_bare(question)))


def needs_a_tool(question: str) -> bool:
    return bool(_NEEDS_A_TOOL.match(_bare(question)))


def may_become_a_claim(start: str) -> bool:
    """Whether a sentence's start names a device, so that it must be judged whole."""
    return bool(re.search(rf"\b{_DEVICE}\b", normal_words(start)))


def _bare(question: str) -> str:
    return re.sub(r"^(?:i (?:want|need|would like) you to|go ahead and) ", "", normalise(question))


def claims_an_action(sentence: str, ordered: bool, searched: bool, informed: bool) -> bool:
    """Whether the sentence falsely says that something was done. See `GuardPipeline`'s flags."""
    patterns = [_I_DID, *([_OBEYED] if ordered else []), *([] if searched else [_LOOKED])]
    patterns += [] if informed and not ordered else [_IT_IS_SO]
    # A story's characters may say anything.
    own_words = sentence if ordered else _QUOTED.sub(" ", sentence)
    for clause in map(normal_words, re.split(r"[,;:]? but |[;:] | [–—-] ", own_words)):
        for found in (one for pattern in patterns for one in pattern.finditer(clause)):
            if not _DENIED.search(clause, max(0, found.start() - _DENIAL_REACH), found.end()):
                return True
    return False
