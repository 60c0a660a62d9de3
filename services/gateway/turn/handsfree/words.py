"""Classifying short transcripts: the wake word, backchannels, farewells and "stop"."""

import re
import unicodedata

from rapidfuzz import fuzz

from common.lang.en.words import HESITATION, STOP_VERBS, STOP_WORDS

# How alike two spellings must be, out of 100.
ROUGHLY = 70  # "Alexis" for Alexa, once the wake word model is sure
CLOSELY = 80  # "Robyn" for Robin
EXACTLY = 100

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_LEADS_IN = re.compile(r"(?:^|[.!?,] )\W*(?:(?:hey|hi|hello|ok|okay|oh|so|um|uh)\W+)*$", re.I)
_NAME_WITHIN = 8  # words, which is more than the audio before it can hold

_MURMUR = (
    rf"{HESITATION}|m+|h+m+|m+h+m*|h+u+h|a+h+a*|o+h+|oo+|o+w+|(?:ha|he)+h?"
    r"|ouch|ugh|achoo|ahem|coughs?|laughs?"
)
_BACKCHANNEL = r"yeah|yep|okay|right|sure|i see|wow|cool|nice|all right|alright|got it"
_ONLY_MURMURS = re.compile(rf"(?:(?:{_MURMUR}) )+")
_ONLY_BACKCHANNELS = re.compile(rf"(?:(?:{_MURMUR}|{_BACKCHANNEL}) )+")
_FAREWELL = (
    r"thanks?(?: you)?(?: very much| so much| a lot)?|cheers|(?:good ?)?bye|nothing(?: else)?"
    r"|(?:thats|that is|thatll be|that will be|that was) (?:all|it|everything)(?: for now)?"
    r"|(?:im|i am|were|we are|all) (?:done|good)"
)
_FAREWELL_AFTER_QUESTION = re.compile(
    rf"(?:(?:{_MURMUR}|okay|all right|alright|great|cool|perfect|lovely|got it|{_FAREWELL}) )*"
    rf"(?:{_FAREWELL}) "
)
_FAREWELL_AFTER_STATEMENT = re.compile(
    rf"(?:(?:no|nope|great|perfect|lovely|{_MURMUR}|{_BACKCHANNEL}|{_FAREWELL}) )+"
)
_STOP_REQUEST = re.compile(
    r"(?:(?:okay|oh|yes|please|all right|alright) )*"
    rf"(?:(?:{STOP_VERBS}|{STOP_WORDS}|thats enough|turn (?:it )?off) )+"
    r"(?:(?:it|that|the|my|timer|alarm|ringing|now|please) )*"
    r"|snooze (?:\w+ ){0,5}"
)
_LONGEST_PHRASE = 120  # characters


def normalise(text: str) -> str:
    """Lower case, with a space after each word, and no accents or marks."""
    words = (re.sub(r"\W", "", unicodedata.normalize("NFKD", one)) for one in _WORD.findall(text))
    return "".join(f"{'okay' if word == 'ok' else word} " for word in map(str.lower, words))


def after_name(text: str, name: str, similarity: int, *, called: bool = False) -> str | None:
    """What follows the name, or None if it is not there. `called`: only as a sentence's opening."""
    words, wanted = list(_WORD.finditer(text)), normalise(name).replace(" ", "")
    found: tuple[float, int] | None = None
    for first, word in enumerate(words if called else words[:_NAME_WITHIN]):
        if found and first > found[1]:
            break
        if called and not _LEADS_IN.search(text[max(word.start() - 60, 0) : word.start()]):
            continue
        # Whisper may split a name that it does not know.
        for last in range(first, min(first + len(name.split()) + 2, len(words))):
            score = fuzz.ratio(
                normalise(text[word.start() : words[last].end()]).replace(" ", ""), wanted
            )
            if score >= similarity and (not found or score > found[0]):
                found = score, last
    if not found:
        return None
    rest = re.sub(r"^(?:[\s,!?;:…—–]|[.-](?!\d))+", "", text[words[found[1]].end() :])
    return rest[:1].upper() + rest[1:]


def is_murmur(text: str) -> bool:
    return _is(_ONLY_MURMURS, text)


def is_backchannel(text: str) -> bool:
    """Whether it is only what a listener says to keep a speaker going, such as "mm" or "right"."""
    return _is(_ONLY_BACKCHANNELS, text)


def is_farewell(text: str, *, was_asked: bool) -> bool:
    """Whether it ends the conversation. After a question, "okay" and "no thanks" do not."""
    return _is(_FAREWELL_AFTER_QUESTION if was_asked else _FAREWELL_AFTER_STATEMENT, text)


def is_stop_request(text: str) -> bool:
    return _is(_STOP_REQUEST, text)


def echoes(text: str, own_words: str, similarity: int) -> bool:
    heard, own = normalise(text), normalise(own_words)
    if len(heard.split()) == 1:
        return any(fuzz.ratio(heard.strip(), word) >= CLOSELY for word in own.split())
    compare = fuzz.partial_ratio if len(heard) <= len(own) else fuzz.ratio
    return bool(heard) and compare(heard, own) >= similarity


def _is(phrase: re.Pattern[str], text: str) -> bool:
    return len(text) <= _LONGEST_PHRASE and bool(phrase.fullmatch(normalise(text)))
