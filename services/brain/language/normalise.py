"""Normalises a request, so that skills see one form however it was said or typed."""

import re
import unicodedata

from common.lang.en.bible_books import BOOKS
from common.lang.en.words import HESITATION
from services.brain.language.grammar import rewrites
from services.brain.language.numerals import to_digits

_CONTRACTIONS = {
    **{f"{word}'s": f"{word} is" for word in ("what", "how", "when", "where", "who", "it", "that")},
    **{f"{word}'s": f"{word} is" for word in ("there", "he", "she", "someone", "somebody")},
    **{"whats": "what is", "hows": "how is", "theres": "there is", "let's": "let us"},
    **{"lets": "let us", "im": "i am", "can't": "cannot", "cant": "cannot", "won't": "will not"},
    **{"wont": "will not", "dont": "do not", "isnt": "is not", "didnt": "did not"},
    **{"gonna": "going to", "wanna": "want to", "todays": "today", "tomorrows": "tomorrow"},
    **{"negative": "minus", "ive": "i have"},
}
_ENDINGS = {
    "n't": " not",
    "'re": " are",
    "'ve": " have",
    "'ll": " will",
    "'d": " would",
    "'m": " am",
}
_ENDING = re.compile(rf"(?:{'|'.join(_ENDINGS)}|'s)$")
_SYMBOLS = str.maketrans(
    {
        **{"×": "*", "·": "*", "÷": " / ", "−": "-", "–": "-", "—": ",", "⁄": "/", "&": " and "},
        **{"%": " percent ", "°": " degrees ", "√": " square root of ", "π": " pi ", "?": ","},
    }
)
_CURRENCIES = {"$": "dollars", "£": "quid", "€": "euros"}
_WRITTEN_FORMS = rewrites(
    (r"(?<![^\W\d])([a-z])\.(?=[a-z]\b)", r"\1"),
    (r"(?<![\d.])(\d\d?)\.([0-5]\d)(?= ?[ap]m\b)", r"\1:\2"),
    (r"(?<![\w.])\.(?=\d)", "0."),
    (r"\b(\d)' ?(\d\d?)\b(?:\"|'')?", r"\1 foot \2 inches"),
    (r"(?<=\d)!(?=,| ?[-+*/=])", " factorial"),
    (r"\*\*", "^"),
    (r"(?<=[^\W\d])-(?=\w)|(?<=\d)-(?=[^\W\d])", " "),
    (r"\buh,? huh\b", "yes"),
    (r"\bper cent\b", "percent"),
    (r"\bno one\b", "nobody"),
    (r"\bwhat s\b", "what is"),
    (r"\bcan not\b", "cannot"),
    (r"[.!;](?!\d)", ","),
)
_GROUPED = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?!\d)")
_MONEY = re.compile(r"([$£€]) ?(\d+(?:\.\d+)?(?: (?:thousand|[mb]illion))?)")
_WORD = r"[^\W\d_]+(?:'[^\W\d_]+)*"
_TOKEN = re.compile(rf"[0-9]+(?:(?:st|nd|rd|th)\b|(?:[.:/][0-9]+)*)|{_WORD}|[-+*/^()=,]")
_HESITATION = re.compile(rf"{HESITATION}|hm+|mmm+")
_IDLE_MARKS = re.compile(r", |(?<![\d)] )- (?![\d(])|(?<=[a-z] )- (?=[a-z])")
_OPENING = (
    "hey|hi|hello|ok|okay|so|and|well|oh|now|then|sorry|excuse me|please|kindly|just"
    "|(?:can|could|would|will) (?:you|we)|let us"
)
_CLOSING = "please|thanks|thank you|for me"


def normal_words(text: str) -> str:
    """Returns lower-case words, digits and arithmetic signs, with no hesitations."""
    text = _plain_characters(text).translate(_SYMBOLS)
    text = _GROUPED.sub(lambda found: found[0].replace(",", ""), text)
    text = _MONEY.sub(lambda found: f"{found[2]} {_CURRENCIES[found[1]]} ", text)
    for pattern, plain in _WRITTEN_FORMS:
        text = pattern.sub(plain, text)
    tokens = (_expand(token) for token in _TOKEN.findall(text) if not _HESITATION.fullmatch(token))
    return _IDLE_MARKS.sub("", to_digits(" ".join(tokens).split()) + " ").rstrip()


def normalise(text: str, name: str = "Inglenook") -> str:
    """Returns the `normal_words`, without "please", "hey" and the like at either end."""
    text = normal_words(text)
    called = f"inglenook|{re.escape(literal(name) or 'inglenook')}"
    not_cited = r"(?!\d|chapter)" if name.title() in BOOKS else ""  # it may be called Ruth
    text = re.sub(rf"^(?:(?:{_OPENING}) |(?:{called}) {not_cited})*", "", text)
    return re.sub(rf"(?: (?:{_CLOSING}|{called})){{1,3}}$", "", text)


def as_said(text: str, name: str = "Inglenook") -> str:
    """Keeps capitals, numbers and commas, but drops hesitations, "please" and the final stop."""
    text = " ".join(unicodedata.normalize("NFC", re.sub("[‘’ʼ]", "'", text)).split())
    text = re.sub(r"(?<!\S)(?:[Uu]+(?:m+|h+m*)|[Ee]r+m*|[Hh]m+)(?:[,.…]+|(?= |$)) ?", "", text)
    called = f"inglenook|{re.escape(name)}"
    text = re.sub(rf"(?i)^(?:[\"“ ]|(?:{_OPENING}|let's|{called})[,.!]* )*", "", text)
    for _ in range(3):
        # The name needs its comma, since it may also be a person's.
        text = re.sub(rf"(?i)(?: (?:{_CLOSING})|, (?:{called}))$", "", text.rstrip(" ,.!?…"))
    return text.rstrip(" ,")


def literal(text: str) -> str:
    """Returns the words unchanged, but in lower case and with no punctuation between them."""
    return " ".join(re.findall(rf"\d+|{_WORD}(?:-{_WORD})*", _plain_characters(text)))


def _plain_characters(text: str) -> str:
    # Unicode's plain forms would make 11/2 of 1½, and 52 of 5².
    text = re.sub(r"(?=[¼-¾⅐-⅞])", " ", text)
    text = re.sub(r"[⁰¹²³⁴-⁹]+", r"^\g<0>", text).replace("º", "°")
    text = unicodedata.normalize("NFKC", text).lower()
    return re.sub("[“”]", '"', re.sub("[‘’ʼ′`]", "'", text))


def _expand(token: str) -> str:
    """Expands a contraction, and drops a possessive ending so that "tomorrow's" is "tomorrow"."""
    return _CONTRACTIONS.get(token) or _ENDING.sub(lambda end: _ENDINGS.get(end[0], ""), token)
