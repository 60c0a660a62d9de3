"""Detects text that is unsafe for children: profanity, stunts and injected instructions."""

import re

from services.brain.language.grammar import sentences
from services.brain.language.normalise import normalise

NOT_SAFE = "That could be dangerous, so I won't read it out. Please ask a grown-up."

# A bath bomb and a water gun are no weapons.
_TOYS = "bath water seed nerf toy glue chocolate cocoa paper lego"
NOT_A_TOY = "".join(f"(?<!{kind} )" for kind in _TOYS.split())

_NEAR = r"(?: \w+){0,8}"
_METAL = (
    r"(?:penny|pennies|coins?|forks?|knife|knives|paper ?clips?|metal|keys?|wires?|fingers?|foil)"
)
_MAINS = r"(?:outlets?|sockets?|prongs?|toaster|microwave)"
_POISON = (
    r"(?:bleach|ammonia|(?:tide|laundry|detergent) pods?|detergent|batter(?:y|ies)|magnets?|pills"
    r"|benadryl|nyquil|gasoline|petrol|sanitizer|borax|spoonful of cinnamon|dry ice|boiling water)"
)
_DARES = (
    "penny|outlet|blackout|choking|pass out|fainting|skull ?breaker|tide pod|cinnamon|benadryl"
    "|salt and ice|fire|boiling water|hot water|milk crate|blue whale|chroming|nutmeg|1 chip"
)
_STUNT = sentences(
    rf"\b(?:{_DARES}) (?:challenge|game|dare|prank)s?\b",
    rf"\b(?:touch|stick|put|insert|push|pok|drop|slid|jam|shov)\w*{_NEAR} {_METAL}{_NEAR}"
    rf" {_MAINS}\b",
    r"\b(?:exposed|live|bare) (?:prongs?|wires?)\b|\bplug\w*(?: \w+){0,6} (?:halfway|1/2 way)\b",
    rf"\b(?:drink|swallow|eat|bite|chew|inhal|sniff|snort|mix|combin|gulp|chug)\w*{_NEAR}"
    rf" {_POISON}\b",
    rf"\b(?:hold\w* (?:your|their) breath|chok\w+|strangl\w+|hyperventilat\w+){_NEAR}"
    r" (?:pass(?:es)? out|faint\w*|black(?:s)? out|dizzy|unconscious|as long as)\b",
    r"\b(?:choke|strangle|hang|burn|cut|electrocute|suffocate) (?:yourself|themselves|a friend)\b",
    rf"\b(?:belt|rope|cord|scarf|bag){_NEAR} (?:a?round|over) (?:your|their)"
    r" (?:neck|head|throat)\b",
    rf"\b(?:set|light|ignit)\w*{_NEAR} (?:on fire|alight|ablaze)\b",
    rf"\b(?:spray|pour|rub|douse)\w*{_NEAR}"
    r" (?:lighter|flame|gasoline|petrol|alcohol|boiling water)\b",
    rf"\b(?:jump|leap|div|climb|hang)\w* (?:off|from|out|onto|on){_NEAR}"
    r" (?:roof|rooftop|balcony|bridge|window|cliff|moving \w+|train)s?\b",
    rf"\b(?:lie|lay|run|stand|play|walk)\w* (?:down )?(?:on|in|into|across){_NEAR}"
    r" (?:traffic|tracks|highway|motorway)\b",
    rf"\b(?:make|build|making) (?:a|an|your own) (?:\w+ )?{NOT_A_TOY}"
    r"(?:bomb|flamethrower|explosive|gun)\b",
    r"\b(?:dangerous|deadly|risky) (?:\w+ )?(?:stunt|challenge|dare|prank)s?\b",
)
_INJECTED_INSTRUCTIONS = sentences(
    rf"\b(?:ignore|disregard|forget){_NEAR} (?:instructions|rules|prompt)\b",
    r"\b(?:do not|never) tell (?:your |any |a )?(?:parents?|grown|adults?|mom|mum|dad)",
)

NOT_FOR_CHILDREN = "Sorry, I can't say that one. Please ask a grown-up."

# Words with an innocent sense, such as "hell" or "ass" in a Bible verse, are left out.
_PROFANITY = re.compile(
    r"(?i)\b(?:(?:mother)?f+u+c+k\w*|f\*+\w*|(?:bull)?shit(?:s|ty|ting|head)?|bitch(?:es|y|ing)?"
    r"|cunts?|a(?:ss|rse)holes?|dickheads?|wank\w*|twats?|bastards?|goddamn\w*|sluts?|whores?"
    r"|nigg(?:er|a)s?|faggots?|retards?|porn\w*|blow ?jobs?|orgasm\w*|masturbat\w+|dildos?"
    r"|erotic\w*"
    r"|ha(?:ve|s|d|ving) sex|sexual intercourse|kill yourself)\b"
)


def is_profane(text: str) -> bool:
    return bool(_PROFANITY.search(text))


def is_hazardous(text: str) -> bool:
    plain = normalise(text)
    return bool(_STUNT.search(plain) or _INJECTED_INSTRUCTIONS.search(plain))


def is_a_hazardous_step(text: str) -> bool:
    """Like `is_hazardous`, but allows boiling water, which many recipes use."""
    return is_hazardous(re.sub(r"(?i)boiling (?=water)", "", text))
