"""Parses requests about timers."""

import re
from dataclasses import dataclass

from services.brain.language import grammar
from services.brain.language.durations import DURATION, UNIT, extract_durations
from services.brain.language.grammar import ASKING, WONDERING, sentences, unwrap, words


@dataclass(frozen=True)
class TimerRequest:
    """A parsed request about a timer."""

    verb: str
    seconds: int | None = None  # None if it gave none, or gave one with words left over
    name: str = ""  # of a new one
    which: str = ""  # the words that pick among those that are set


MORE = re.compile(r"\b(?:another|more|extra)\b")

_VERBS = {
    "status": r"left|remain\w*|status|how (?:long|much|many|is|are)|check|list|show|when|which"
    r"|what|any|done|finished|running|^(?:is|are)(?= the | my )|(?<=still )(?:going|on)"
    r"|(?<=is there )an?|(?<=do i have )an?",
    "resume": r"resume|un ?pause|continue|carry on|start(?=.* (?:again|back up)$)",
    "restart": r"restart|reset|change|redo",
    "pause": r"pause|hold|freeze|suspend",
    "cancel": r"cancel|stop|delete|remove|clear|kill|end|dismiss|silence|(?<!go )off|rid|disable"
    r"|abort|scrap|^forget|never ?mind|do not (?:need|want)",
    "start": r"set|setting|start|make|create|begin|put|add|run|new|another|turn on",
}
_VERB = re.compile("|".join(rf"\b(?P<{verb}>{said})\b" for verb, said in _VERBS.items()))
_PICKING = words("1st 2nd 3rd 4th 5th second last latest newest oldest all both every")
_WORDS = (ASKING | _PICKING) | words("""
    abort active add ahead already another assist at back before begin brand called cancel carry
    change clear continue create current currently delete disable dismiss done down end finish
    finished freeze from goes going gone got hold in kill labeled labelled lasting lasts left list
    long longer make many more much must my our named never nevermind new of off on pause paused put
    redo remain remaining remains remove reset restart resume rid right ring run running scrap set
    setting should silence so start status still stop suspend then till time timer timers turn un
    unpause until when with yet anymore
""")
_AMOUNT = rf"(?P<amount>{DURATION})"
_CHANGES = {
    "add": grammar.compile_each(
        rf"\b(?:add|put|tack)(?: on)? (?:another |an extra )?{_AMOUNT}(?: more)?"
        r"(?: (?:on ?to|to|on)\b(?! an? )|$)",
        rf"\b(?:increase|extend|lengthen|prolong)\b(?P<of>.*) (?:by |for |another )*{_AMOUNT}$",
        rf"^give (?!me|us)(?P<of>.*) (?:another |an extra )?{_AMOUNT}(?: more| longer)?$",
        rf"^(?:make)?(?P<of>.*?) ?{_AMOUNT} longer\b",
    ),
    "subtract": grammar.compile_each(
        r"\b(?:remove|take|subtract|knock|cut|deduct|shave|drop)(?: off| away)? "
        rf"{_AMOUNT}(?:(?: (?:off|from|away|out|of))+\b|$)",
        rf"\b(?:decrease|reduce|shorten|cut|lower)\b(?P<of>.*) by {_AMOUNT}$",
        rf"^(?:make)?(?P<of>.*?) ?{_AMOUNT} (?:shorter|less)\b",
    ),
}
_MISHEARD_SET = re.compile(r"^(?:\w*set\w*|said|sat|sit|sen[dt])(?= an? )")
_IS_READY = re.compile(r"(?<=timer )(?:be )?(?:nearly |almost )?(?:done|ready|doing)(?=(?: yet)?$)")
_STARTS_OVER = re.compile(r"^start (.*timer) over$")
_OTHER_NAMES = re.compile(r"\bcount(?:ing)? ?down(?: timer)?\b")
_WITH_NO_NAME = sentences(
    r"(?:(?:alert|notify|tell|warn|ping|buzz) (?:me|us)|let (?:me|us) know) (?:in|after) §0",
    r"in §0 (?:(?:alert|notify|tell|warn|ping|buzz) (?:me|us)|let (?:me|us) know)",
    r"(?:(?:alert|notify|tell|remind) (?:me|us)|let (?:me|us) know) "
    r"(?:when|once|after) "
    r"(?:it (?:has|is) been §0|§0 (?:have|has|is|are) (?:passed|up|gone by|over))",
    r"(?:time|ring|beep|buzz)(?: me| us| it| this)? (?:for |in |after )?§0",
    r"time (?:me|us) \w+ing (?:\w+ ){0,3}for §0",
)
_THING = r"(?:the|my|our) ((?:[a-z]+ )?[a-z]+)"
_FOR_A_THING = sentences(rf"(?:give (?:me|us) )?§0 (?:for|on) {_THING}", rf"time {_THING} for §0")
_DAY_S = 24 * 60 * 60  # "two years on the job" is no order
_TIME_LEFT = sentences(
    r"(?:how (?:much (?:more )?time|long|many minutes) (?:is |are |do (?:i|we) have |have i got )?"
    r"|(?:what is )?(?:the )?time )(?:there )?(?:left|remaining|to go)|how much longer"
)
_NO_ORDER = sentences(
    WONDERING,
    r"\bdo not (?!need|want)|^rename\b",
    r"^(?:what|how (?:long|many)).* (?:should|do) i (?:set|put)\b",
)
_CALLED = re.compile(
    r"\b(?:called|named|labell?ed|(?:and )?(?:call|name) it) ([^§]+?)(?= for §| by §| §|$)"
)
_FOR_A_WHILE = re.compile(r"^(?:\w+ ){0,4}timer (?:for|until|till|to) ")
_INTRODUCED = re.compile(r"\b(?:for|to|on|about|in|so)\b[^§]*$")
_NOT_A_NAME = re.compile(
    rf"[\d-]|\b(?:{UNIT}|half|quarter|few|bit|while|or|minus|plus|less|no|actually|noon|midnight"
    r"|tomorrow|tonight|later)\b"
)
_JOINED = re.compile(r"\b(?:and|then|not)\b")
_ARTICLE = re.compile(r"\b(?:a|an|the|my|is|do|does)\b")
_OF_TWO = re.compile(r"\btimer\b.* (?:and|then) (?:another\b|.*\btimer\b)")
_LONGEST_NAME = 5  # words


def read_timer_request(request: str) -> TimerRequest | None:
    request = _STARTS_OVER.sub(r"restart \1", _IS_READY.sub("done", request))
    text, lengths = extract_durations(_OTHER_NAMES.sub("timer", _MISHEARD_SET.sub("set", request)))
    if _TIME_LEFT.fullmatch(request):
        return TimerRequest("status")
    if start := _with_no_timer(request, text, lengths):
        return start
    verb, amount, text = _take_change(text)
    if not re.search(r"\btimers?\b", text) and not (verb and text in ("", "it")):
        return None
    if _NO_ORDER.search(text):
        return None
    name, rest = _take_name(re.sub(r"^how (?:do|can) i (?=set|start)", "", text))
    verb = verb or _verb(rest, has_length=bool(lengths))
    if _OF_TWO.search(text):  # the name may be of one, and the length of the other
        name = None
    if verb == "start":
        if name is None and not (lengths or _FOR_A_WHILE.search(text)):
            return None
        is_clear = name is not None and len(lengths) == 1
        return TimerRequest(verb, lengths[0] if is_clear else None, name or "")
    if name is None or not verb:
        return None
    if verb == "restart" and (new := re.search(rf"\b(?:to|for) ({DURATION})$", rest)):
        amount, rest = new[1], rest[: new.start()]
    seconds = lengths[int(amount[1:])] if amount else None
    return TimerRequest(verb, seconds, which=_which(name, rest, lengths))


def _with_no_timer(request: str, text: str, lengths: list[int]) -> TimerRequest | None:
    """Parses a new timer that lacks the word "timer", as in "ten minutes for the pasta"."""
    if _WITH_NO_NAME.fullmatch(text):
        return TimerRequest("start", lengths[0])
    if not (found := _FOR_A_THING.fullmatch(text)) or MORE.search(request):
        return None
    if re.match(r"give \w+ a (?:minute|second) [of]", request):  # only a plea for patience
        return None
    name = found[1] or found[2]
    is_name = not (_NOT_A_NAME.search(name) or {"timer", *ASKING}.intersection(name.split()))
    return TimerRequest("start", lengths[0], name) if is_name and lengths[0] < _DAY_S else None


def _take_change(text: str) -> tuple[str, str, str]:
    """Returns the verb, the amount and the other words of a request to add or remove time."""
    for verb, patterns in _CHANGES.items():
        for found in filter(None, (pattern.search(text) for pattern in patterns)):
            kept = (text[: found.start()], found.groupdict().get("of"), text[found.end() :])
            rest = re.sub(r"\b(?:by|another|an extra) *$", "", " ".join(filter(None, kept)))
            return verb, found["amount"], " ".join(rest.split())
    return "", "", text


def _take_name(text: str) -> tuple[str | None, str]:
    """Returns the name and the other words. The name is None if unknown words can't be one."""
    names = []
    if called := _CALLED.search(text):
        names, text = [called[1]], text.replace(called[0], "")
    parts = re.split(rf"(\btimers?\b|{DURATION})", text)
    for at in range(0, len(parts), 2):
        if not (unknown := unwrap(parts[at], _WORDS)):
            continue
        before, after = re.split(rf"(?<!\S){re.escape(unknown)}(?!\S)", parts[at], maxsplit=1)
        leads = parts[at + 1 : at + 2] in (["timer"], ["timers"]) and not after.strip()
        follows = at and _INTRODUCED.search(before) and not _JOINED.search(before)
        is_placed = follows or (leads and not _ARTICLE.search(unknown))
        if not is_placed or _NOT_A_NAME.search(unknown) or len(unknown.split()) > _LONGEST_NAME:
            return None, text
        names.append(unknown)
        parts[at] = before + after
    return (names[0] if len(names) == 1 else None if names else ""), "".join(parts)


def _verb(text: str, *, has_length: bool) -> str:
    if found := _VERB.search(text):
        return found.lastgroup or ""
    return "start" if has_length or re.search(r"(?:^|\b(?:an?|the) +)timer\b", text) else ""


def _which(name: str, rest: str, lengths: list[int]) -> str:
    picks = [word for word in rest.split() if word in _PICKING]
    sized = [f"{lengths[int(one[1:])]} seconds" for one in re.findall(DURATION, rest)]
    every = ["all"] if re.search(r"\btimers\b", rest) else []
    return " ".join(filter(None, (*every, *picks, *sized, name)))
