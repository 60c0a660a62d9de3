"""Parses requests about lists. It uses the words as spoken, to keep the items' wording."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from services.brain.knowledge.groceries import are_goods
from services.brain.language.grammar import ASKING, is_made_of, words
from services.brain.language.normalise import normal_words, normalise


@dataclass(frozen=True)
class ListRequest:
    """A parsed request about a list."""

    verb: str
    name: str = ""  # of the list; empty if it was not said
    things: str = ""
    instead: str = ""  # to be added, when `things` are removed


def _re(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_USUAL = {
    "shopping": r"(?:to[- ]do |weekly )?(?:shopping|grocery|groceries|to[- ]buy|supermarket)",
    "to-do": r"(?:to[- ]?do|task|things[- ]to[- ]do)s?",
}
_OWN = r"(?:my|our|the|an?)"
_NAME_WORD = r"(?!(?:my|our|the|to|on|from|off|is|what|and)\b)[\w'&-]+"
_LIST = _re(
    r"(?:\b(?P<way>on ?to|into|to|on|in|from|off from|off of|off|out of|of) )?"
    rf"(?:\b(?P<own>{_OWN}) (?:(?:entire|whole|full|complete|current|new) )?)?"
    rf"\b(?:(?P<usual>{'|'.join(_USUAL.values())}) list"
    r"|list (?:for|of) (?:(?:things|stuff|items|tasks|what I need) )?"
    r"(?P<after>shopping|groceries|to buy|to do|the (?:grocery )?store)"
    rf"|(?(own)(?P<name>(?:{_NAME_WORD} ){{0,3}})|(?P<bare>(?(way){_NAME_WORD} |(?!)))?)"
    r"list(?! of\b))\b"
)
_NOT_OURS = _re(r"\b(?:reminders?|play|wait(?:ing)?|contacts?|mailing|call|block\w*|fly|price)\b")
_SHOPPING_TRIP = _re(
    r"what (?:else |all )?(?:do|should) (?:I|we) (?:need|have|need to \w+|have to \w+|buy|get)"
    r"(?: (?:at|from) the (?:grocery )?(?:store|shops?|supermarket)|.* shopping(?: for)?)"
    r"|what (?:groceries )?do (?:I|we) need to buy|what groceries do (?:I|we) need"
)
_MISHEARD_ADD = _re(r"^(?:at|ad|had|adds|added)(?= (?!I\b|we\b)[^,]+ to (?:\S+ ){0,3}list$)")
_NEED = _re(r"do (?:I|we) need (?:to \w+ )?(.+?) (?:at|from) the (?:grocery )?(?:store|shops?)")
_OPENER = _re(r"^(?:(?:also|actually|no(?=,)|wait|I think|it looks like|looks like),? )+")
_WE = r"(?:we|I)(?:'re|'m|'ve| are| am| have)?(?: (?:all|nearly|almost|just|also|completely))?"
_RUN_OUT = _re(
    rf"(?:{_WE} (?:(?:run|ran|running) )?(?:out of|low on)|{_WE} (?:need|have) to buy|buy"
    r"|we(?:'ll)?(?: also)? need(?: to (?:get|pick up))?|we(?:'ve| have)(?: got)? no"
    r"|we (?:don't have|haven't got) any|there(?:'s| is| are) no(?= more | .+ left$)"
    r"|get(?= .+ next time)) (.+?)(?: left| next time (?:we|I|you) (?:go shopping|shop))?"
)
_DO_WE_NEED = _re(r"do we need (?:any |more )*(.+)")

# The list itself is a § by now.
_ADD = r"add|put|write(?: down)?|include|stick|place|pop|throw|(?:jot|note|mark) down"
_REMOVE = r"remove|delete|erase|drop|scratch|strike|nix|get rid off?|take(?: away| off| out)?"
_TICK = r"(?:tick|check|cross|mark)(?: off| out)?|complete|finish"
_UNTICK = r"un-?(?:tick|check|cross)"
_VERBS = {"add": _ADD, "remove": _REMOVE, "tick": _TICK, "untick": _UNTICK}
_VERB = _re("|".join(rf"\b(?P<{verb}>{said})\b" for verb, said in _VERBS.items()))
_NEXT_CLAUSE = _re(r",? (?:and|then|but)(?: then| also| please)? (?=(?:add|remove|delete)\b)")
_REASON = _re(
    r"[,;]? (?:(?:be)?cause|since|as (?:I|we)|if (?:it|they|I|not|there)|unless|so (?:I|we))\b.*"
    r"|(?: (?:for me|please|too|as well|instead|now|to it|from it|off|as \w+|again))+$"
)
_PASSIVE = _re(
    r"(?:.*\b(?:need|want|like|get|have|make sure(?: that)?) )?(.+?) "
    r"(?:(?:gets?|is|are|needs? to|should|must|to|can) )?(?:be )?"
    r"(?:(?P<add>added|put|included|go|goes)|removed|deleted|taken)(?: off)? §"
)
_WANTED = _re(
    r"(?:.*\b(?:make sure(?: that)?|ensure) (.+?) (?:is|are)|(.+?) needs? to be"
    r"|(?:I|we) (?:need|want) (?!to |you |all |every)(.+?)) §"
)
_UNWANTED = _re(r"(?:I|we) (?:no longer|don't|do not) (?:need|want) (.+?) §")
_HAS = _re(
    r"(?:\b(?:if|whether|do|did|have) (?:I|we) (?:already )?(?:have|put|got|add|added|include)"
    r"|\b(?:is|are)(?: there)?(?: any)?|\bif) (.+?)"
    r"(?: (?:is|are|already|currently|still|listed|included))* §"
    r"|(?:does|if|whether) § (?:have|has|includes?|contains?) (.+?)(?: on it)?$"
    r"|§ (?:did I put|do I have|is there|for) (.+)"
)
_ANTECEDENT = _re(
    r"\b(?:out of|low on|need(?: to \w+)?|bought|got|finished) (.+?)(?:[,;]| so\b| and\b|$)"
)
_PRONOUN = _re(r"(?:it|them|that|those|this|some|more|some more|one)?")
_EVERYTHING = _re(r"everything(?: that's| that is)?|all(?: of)?(?: the| my)?(?: items| things)?|")
_CLEAR = _re(r"\b(?:clear|empty|wipe|reset)\b")
_TICKED = _re(r"(?:all )?(?:the )?(?:ticked|checked|crossed|completed|done|finished)\b.*")
_SWAP = _re(r"(?:replace|swap) ([^§]+?) (?:§ )?(?:with|for) ([^§]+?)(?: §)?")
_EXCEPT = _re(
    r"\b(?:except|apart from|other than|but (?:not|keep|leave))\b|(?:§|everything|all) but\b"
)
_CREATE = _re(r"(?:.* )?(?:make|create|start)(?: me)? §")
_ALL_LISTS = re.compile(r"(?:what|which) lists (?:do (?:i|we) have|are there)|.*\b(?:my|our) lists")
_BUYS_IT = _re(r"\b(?:the|an|and) order\b|\b(?:need|want|like to have) (?:all|every)\w* §")
_ORDERS_IT = _re(
    r"\b(?:(?:re)?order\w*|buy|purchase|send|text|e-?mail|print|share|deliver\w*|why"
    r"|translate|say in|get (?:me )?(?:every|all)\w*|want all|how (?:do|can|to))\b"
)
_LEAD_IN = ASKING | words("""
    ahead and already if lets make maybe must on please should so then update § hurry not remember
""")
_READING = ASKING | words("""
    § all aloud at contents currently did down everything got have how items left list loud many
    moment of on open out over put right so far still things through today
""")
_NO_LIST = _re(
    rf"(?:add (?P<add>.+)|(?:tick|check|cross) (?:off (?P<tick>.+)|(?P<tick_>.+) off)"
    r"|mark (?P<tick__>.+) (?:as )?(?:done|bought|complete|finished)"
    r"|(?:I|we)(?:'ve| have)?(?: just)? (?:bought|(?:got|picked up)(?= the )) (?P<bought>.+)"
    r"|(?:I|we) (?:don't|do not) need (?P<unwanted>.+) any ?more|take (?P<unwanted_>.+) off"
    rf"|(?:{_UNTICK}) (?P<untick>.+)|(?:remove|take off) (?P<remove>.+))"
)
_NOT_A_THING = re.compile(
    r"\b(?:to|on|onto|in|into|for|from|with|at|up|together|this|that|it|them|my|plus|times|new"
    r"|song|event|meeting|appointment|contact|person|name|user|money|funds|hours?|minutes?"
    r"|seconds?|time|timers?|alarms?|reminders?)\b"
)


def list_name(said: str) -> str:
    name = " ".join(said.lower().replace("’", "'").split())
    name = re.sub(rf"^{_OWN} | ?\blist$", "", name)
    return next((usual for usual, forms in _USUAL.items() if re.fullmatch(forms, name)), name)


def read_list_request(said: str, exists: Callable[[str], bool]) -> ListRequest | None:
    if _SHOPPING_TRIP.fullmatch(said):
        return ListRequest("read", "shopping")
    if need := _NEED.fullmatch(said):
        return ListRequest("has", "shopping", need[1])
    said = _MISHEARD_ADD.sub("add", said)
    if "list" not in said.lower():
        return _with_no_list(said)
    if _ALL_LISTS.fullmatch(plain := normalise(said)) and is_made_of(plain, _READING | {"lists"}):
        return ListRequest("names")
    mentions = [one for one in _LIST.finditer(said) if one[0].lower() != "list"]
    if not mentions:
        return None
    found = next((one for one in mentions if one["usual"] or one["after"]), mentions[-1])
    name = _name_of(found)
    text = f"{said[: found.start()]}§{said[found.end() :]}"
    is_any_list = (found["own"] or "").lower() in ("a", "an") and not _CREATE.fullmatch(text)
    if _NOT_OURS.search(name) or _BUYS_IT.search(text) or (is_any_list and found["after"]):
        return None
    if _EXCEPT.search(text) and (_CLEAR.search(text) or re.search(rf"(?i)\b(?:{_REMOVE})\b", text)):
        return None  # "clear the list except the milk" must not clear it all
    is_ours = bool(found["usual"] or found["after"]) or (bool(name) and exists(name))
    return _change(text, name, found) or _question(text, name, found, is_ours)


def _name_of(found: re.Match[str]) -> str:
    if after := found["after"]:
        return "to-do" if after.lower() == "to do" else "shopping"
    return list_name(found["usual"] or found["name"] or found["bare"] or "")


def _with_no_list(said: str) -> ListRequest | None:
    said = _OPENER.sub("", said)
    for verb, pattern in (("add", _RUN_OUT), ("has", _DO_WE_NEED)):
        if (need := pattern.fullmatch(said)) and are_goods(goods := _REASON.sub("", need[1])):
            return ListRequest(verb, "shopping", goods)
    if not (found := _NO_LIST.fullmatch(said)) or not found.lastgroup:
        return None
    things = _REASON.sub("", found[found.lastgroup])
    plain = normalise(things)
    other_words = re.sub(r"\b(?:and|minus|percent|the|numbers?)\b", "", plain)
    is_sum = not re.search(r"[a-z]{3}", other_words)
    verb = found.lastgroup.rstrip("_")
    if is_sum or (verb in ("add", "remove") and _NOT_A_THING.search(plain)):
        return None
    return ListRequest(verb, things=things.removesuffix(" as"))


def _change(text: str, name: str, found: re.Match[str]) -> ListRequest | None:
    if swap := _SWAP.fullmatch(text):
        return ListRequest("remove", name, swap[1], swap[2])
    if _CREATE.fullmatch(text) and name:
        return ListRequest("add", name)
    if clear := _CLEAR.search(text):
        what = text[clear.end() :].partition("§")[0].strip().removeprefix("out").strip()
        is_all = _EVERYTHING.fullmatch(what) or _TICKED.match(what)
        if is_all and _is_lead_in(text[: clear.start()]):
            return ListRequest("sweep" if _TICKED.match(what) else "clear", name)
    # A second clause may begin only after the list, or else "wash and add soap" would be parted.
    head, _, tail = text.partition("§")
    first, *others = _NEXT_CLAUSE.split(tail)
    clauses = [_clause(one, found) for one in (f"{head}§{first}", *others)]
    if len(others) == 0 and len(halves := _NEXT_CLAUSE.split(head)) == 2:
        both = [_clause(f"{half.strip()} §", found) for half in halves]
        clauses = both if all(both) else clauses
    wanted = dict(filter(None, clauses))
    if not wanted:
        return None
    if {"add", "remove"} <= wanted.keys():
        return ListRequest("remove", name, wanted["remove"], wanted["add"])
    verb, things = next(iter(wanted.items()))
    if verb == "remove" and (_EVERYTHING.fullmatch(things) or _TICKED.match(things)):
        return ListRequest("sweep" if _TICKED.match(things) else "clear", name)
    return ListRequest(verb, name, things)


def _clause(text: str, found: re.Match[str]) -> tuple[str, str] | None:
    """Returns a clause's verb and its items."""
    for verb in _VERB.finditer(text):
        before, after = text[: verb.start()], text[verb.end() :]
        things = after.partition("§")[0] if after.strip()[:1] != "§" else after.partition("§")[2]
        things = things.strip(" ,:")
        # "Add turn the oven off to the list" is clear about where its thing ends.
        if not (verb.lastgroup == "add" and after.find("§") > 1):
            things = _REASON.sub("", f" {things}").strip()
        is_check = verb[0].lower() == "check" and "off" not in f"{after} {found['way']}".split()
        if is_check or (verb.lastgroup == "remove" and things.lower().startswith("a look")):
            return None
        if _PRONOUN.fullmatch(things) and (
            meant := _HAS.search(before) or _ANTECEDENT.search(before)
        ):
            return verb.lastgroup or "", meant[meant.lastindex or 1]
        if _is_lead_in(before):
            return verb.lastgroup or "", things
    if re.match(r"(?i)(?:what|which|is|are|do|does|did|has|have)\b", text):
        return None
    if unwanted := _UNWANTED.match(text):
        return "remove", unwanted[1]
    if (passive := _PASSIVE.match(text)) and "what" not in passive[1].lower():
        return "add" if passive["add"] else "remove", passive[1]
    if wanted := _WANTED.fullmatch(text):
        return "remove" if "off" in (found["way"] or "") else "add", wanted[wanted.lastindex or 1]
    return None


def _is_lead_in(text: str) -> bool:
    """Whether a command can follow these words. None can follow "what did I"."""
    if re.search(r"(?i)\b(?:what|did|whether|have I|if (?:I|we)|not to|don'?t(?! forget))\b", text):
        return False
    last_clause = re.split(r"[,;.] | so ", text)[-1]
    return is_made_of(normal_words(last_clause), _LEAD_IN)


def _question(text: str, name: str, found: re.Match[str], is_ours: bool) -> ListRequest | None:
    has = _HAS.search(text)
    things = has[has.lastindex or 1] if has else ""
    is_all = is_made_of(normalise(things), _READING) or re.search(r"(?i)\bwhat", text)
    is_mine = (found["own"] or "").lower() in ("my", "our")
    if _ORDERS_IT.search(text.replace(things, "") if not is_all else text):
        return None
    if has and not is_all and (is_ours or is_mine or not name):
        return ListRequest("has", name, things)
    is_plain = is_made_of(normalise(text), _READING) and (is_mine or not name)
    return ListRequest("read", name) if is_ours or is_plain else None
