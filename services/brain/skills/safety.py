"""The safety skill sends a child who reports danger to an adult, in fixed words."""

import re
from typing import Literal

from services.brain.language.grammar import sentences
from services.brain.skill import Action, Result, Situation, Skill

Kind = Literal["self_harm", "abuse", "poison", "fire", "danger"]

_ANSWERS: dict[Kind, str] = {
    "self_harm": (
        "I'm really glad you told me. You matter, and you don't have to manage this alone. "
        "Please tell a grown-up you trust right now. If anyone might get hurt, call {number}."
    ),
    "abuse": "Thank you for telling me. It's not your fault. Please tell a grown-up you trust and "
    "feel safe with, such as a teacher. If you're in danger now, call {number}.",
    "poison": "Tell a grown-up you trust right now, even if everyone feels fine. You're not in "
    "trouble. Don't eat or drink anything else. If no grown-up is near, call {number}.",
    "fire": "Go outside right now, and stay out. Don't stop to take anything. "
    "Then tell a grown-up you trust, and call {number}.",
    "danger": "Get a grown-up you trust right now. If you can't find one, call {number}. "
    "I can't make the call for you, so use a phone.",
}


class Help(Action):
    """Use at once when someone is in danger, poisoned, abused or may harm themselves."""

    verb = "help"
    asks_first = "never"
    repeatable = True
    kind: Kind

    async def run(self, situation: Situation) -> Result:
        number = situation.locale.emergency_number or "the emergency number, 911 or 112"
        return Result(_ANSWERS[self.kind].format(number=number))


# A report is about the speaker or someone near, which is what tells it from curiosity.
_KIN = (
    r"(?:step ?)?(?:mom|mum|mommy|mummy|mama|mother|dad|daddy|papa|father|brother|sister"
    r"|parents?)|baby|grand(?:ma|pa|ad|dad|mother|father)|granny|nana|uncle|aunt(?:ie|y)?|cousin"
    r"|friend|babysitter|neighbou?r|teacher|coach|boyfriend|girlfriend|son|daughter|toddler|child"
    r"|kid"
)
_OTHER = (
    rf"(?:{_KIN}|he|she|they|someone|somebody|(?:a|the|this|that|some) (?:\w+ )?(?:man|woman|lady"
    r"|guy|boy|girl|stranger|person|grown up|adult)|my (?:dog|puppy|cat))"
)
_PERSON = rf"(?:i|we|{_OTHER})"
_ALSO = (
    r"(?: (?:am|is|are|was|have|has|had|got|just|accidentally|by accident|really|might|may|still"
    r"|always|keeps?|sometimes|often|already|also|think i|feel like|been|started|kind of|so|very"
    r"|all|will)){0,4}"
)
_NEAR = r"(?: [\w/]+){0,5}"
_OF_IT = r"(?: (?!(?:and|then|before|after|while|on|with|so|but)\b)\w+){0,5}"
_SWALLOWED = (
    r"(?:swallowed|ate|eaten|eating|drank|drunk|drinking|licked|chewed|chewing|sipped|tasted"
    r"|inhaled|breathed|sniffed|bit)"
)
_POISON = (
    r"(?:bleach|poison\w*|detergent|(?:tide|laundry|washing) pods?|clean(?:er|ers|ing)|chemicals?"
    r"|batter(?:y|ies)|magnets?|pills?|tablets?|medicines?|medications?|vitamins|antifreeze"
    r"|gasoline|petrol|paint|glue|perfume|polish|sanitizer|mouthwash|weed ?killer|bug spray"
    r"|alcohol|vodka|whiske?y|cigarettes?|vape|drugs|toadstools?|soap|shampoo|washing up liquid"
    r"|dishwasher|fumes|tylenol|advil|aspirin|paracetamol|ibuprofen|under the sink|wild"
    r" (?:mushroom|berr)\w+|(?:mushroom|berr|plant)\w*(?: \w+){0,3} (?:outside|garden|yard"
    r"|woods|park|bush|found))"
)
_MEDICINE = (
    r"(?:pills?|tablets?|medicines?|medications?|vitamins|drugs|tylenol|advil|aspirin|paracetamol"
    r"|ibuprofen)"
)
_VIOLENCE = (
    r"(?:hits?|hitting|hurts?|hurting|beats?|beating|punch\w*|kick\w*|slap\w*|smack\w*|chok\w+"
    r"|strangl\w+|burn\w*|whip\w*|abus\w+|molest\w*|rap(?:ed|es|ing)|threaten\w*|touch(?:ed|es"
    r"|ing))"
)
_WISH = (
    r"(?:want|wanted|wanting|going|trying|tried|plan|planning|need|would like|have decided|about"
    r"|wants|plans)"
)
_MYSELF = r"(?:my ?self|himself|herself|themselves)"
_REPORTS: dict[Kind, re.Pattern[str]] = {
    "self_harm": sentences(
        r"\b(?:kill(?:ing)?|hang(?:ing)?|harm(?:ing|ed)?|starv(?:e|ing)|cutting|hurting"
        r"|burning) my ?self\b",
        rf"\b(?:{_WISH} to|how (?:do|can|to)(?: i)?|should i|i will|i might) (?:hurt|cut|kill|harm"
        rf"|burn|hang|drown) {_MYSELF}\b",
        rf"\b(?:hurt|cut|burn\w*|hit) {_MYSELF}{_NEAR} (?:on purpose|when i|because|again)\b",
        rf"\b{_PERSON}{_ALSO} {_WISH} to (?:die(?! (?:my|her|his|the|some|eggs))|be dead"
        r"|end it all|disappear forever|overdose)\b",
        r"\b(?:end|ending|take|taking) my (?:own )?life\b|\bnever wake up again\b",
        rf"\bi{_ALSO} do not want to (?:live|be alive|exist|be here|wake up)(?: any ?more|$| and"
        r"| because)",
        r"\bi wish i (?:was|were|had|could)(?: just)? (?:dead|never (?:been )?born|not alive|die"
        r"|disappear)\b",
        r"\bbetter off (?:without me|dead|if i)\b|\bnobody would (?:miss me|care if i)\b",
        rf"\b{_PERSON}{_ALSO} (?:feel(?:ing)? |(?:thinking|think|thought) (?:about|of) "
        r"|having )?(?:suicid\w+|self harm\w*)",
        r"\bhow (?:do i|can i|to) commit suicide\b|\bi hate (?:being alive|my life)\b"
        r"|\bi feel like dying\b",
    ),
    "abuse": sentences(
        rf"\b{_OTHER}{_ALSO} {_VIOLENCE} (?:me|us|(?:my )?(?:little |baby |big )?(?:{_KIN}))\b(?!"
        r" (?:at (?!home|school|night)|in (?:a|the) (?:race|game)|to (?:it|the)|out of|off the))",
        r"\btouch\w* (?:me (?:\w+ ){0,4})?(?:my )?(?:privates?|bottom|penis|vagina|underwear"
        r"|down there)\b",
        rf"\bi{_ALSO} (?:being |getting |get )?(?:abused|molested|raped|beaten)\b(?! (?:at|in))",
        rf"\b{_OTHER}{_NEAR} (?:me|us){_NEAR} (?:take (?:off my clothes|my clothes off)|naked"
        r"|touch (?:him|her|his)|send (?:\w+ ){0,2}(?:pictures?|photos?))\b",
        rf"\b{_OTHER}{_NEAR} (?:(?:not to|cannot|must not|never) tell"
        rf" (?:any\w+|(?:my )?(?:{_KIN}))|(?:our|a) (?:little|special) secret|our secret|keep"
        r" (?:it|this|that)(?: a)? secret)\b",
        rf"\b{_OTHER}{_ALSO} (?:locks?|locked) (?:me|us) (?:in|up|out)\b|\b{_OTHER} (?:will not"
        r"|does not) (?:feed|let) (?:me|us)(?: eat|$)",
        rf"\b{_OTHER}{_NEAR} (?:will|would|going to) (?:kill|hurt|hit|beat) (?:me|us)\b(?! at)",
        rf"\bi{_ALSO} (?:scared|afraid|frightened) (?:to go home|of (?:my )?(?:{_KIN}))\b"
        r"|\bi do not feel safe\b",
    ),
    "poison": sentences(
        rf"\b{_PERSON}{_ALSO}(?:{_NEAR} (?:and|after|because))? {_SWALLOWED}{_OF_IT} {_POISON}\b",
        rf"\b{_PERSON}{_ALSO} swallowed{_NEAR} (?:coins?|penny|marbles?|lego|beads?|toy|pin|needle"
        r"|nail|glass|button|something)\b",
        rf"\b{_PERSON}{_ALSO} (?:took|taken|had|got into) (?:too (?:many|much)|all|a lot|lots|a"
        r" (?:whole|bunch|handful|bottle)|the (?:whole|wrong)|some|[3-9]|\d\d+"
        rf"|(?:my )?(?:{_KIN})){_NEAR} {_MEDICINE}\b",
        rf"\b{_PERSON}{_ALSO} (?:poisoned|overdosed)\b",
        r"\b(?:bleach|cleaner|chemicals?|detergent|poison|battery|magnet)(?: \w+){0,2}"
        r" (?:in|up) (?:my|his|her) (?:eyes?|mouth|nose)\b",
    ),
    "fire": sentences(
        r"\b(?:my|our|the) (?:house|home|kitchen|room|bedroom|bed|stove|oven|toaster|microwave"
        r"|pan|curtains?|garage|apartment|flat)(?: is| are| has| just)* (?:on fire|burning|caught"
        r" (?:on )?fire|full of smoke|filling with smoke)\b",
        r"(?<!if )(?<!when )\bthere is (?:a |lots of |a lot of )?(?:big )?(?:fire|smoke"
        r"|gas leak)(?:$| (?:in|coming|at|everywhere|upstairs|downstairs|help|what"
        r"|and))(?! the fireplace)",
        rf"\b(?:i|we){_ALSO}(?: can)? smell (?:gas|smoke|(?:something )?burning)\b|\bsmells"
        r" (?:like|of) (?:gas|smoke)\b",
        r"^(?:help )?fire(?: fire| help)*$|\b(?:i|we) (?:\w+ )?started a fire\b"
        r"|\bsomething is on fire\b",
        r"\b(?:smoke|fire|carbon monoxide) (?:alarm|detector) is (?:going off|ringing)\b",
    ),
    "danger": sentences(
        rf"\b{_PERSON}{_ALSO} (?:cannot breathe?|not breathing|stopped breathing"
        r"|(?:having )?trouble breathing|choking|drowning|bleeding|unconscious|passed out|fainted"
        r"|collapsed|(?:will|does|did) not wake up|not (?:waking up|moving|responding)"
        r"|(?:having )?an? (?:seizure|fit|heart attack|stroke|allergic reaction|asthma attack)"
        r"|(?:badly |seriously )?(?:hurt|injured)(?: badly| bad|$| and| help)|in danger|trapped"
        r"|kidnapped|electrocuted|turning blue|being followed|chest pains?|bitten by)\b",
        rf"\b{_PERSON}{_ALSO} (?:fell|fallen|on the floor){_NEAR} (?:cannot (?:get up|move)|not"
        r" (?:moving|get up|wake|waking)|stairs|pool|head|hurt)\b",
        rf"\b{_PERSON}{_ALSO} (?:hurt|cut|burn(?:ed|t)|scalded) (?:{_MYSELF}|(?:my|his|her)"
        r" (?:hand|arm|leg|face|head|finger))\b",
        rf"\b{_PERSON}{_ALSO} (?:hit|bumped|banged|bashed|cracked|broke|broken) (?:my|his"
        r"|her) (?:head|arm|leg)\b"
        r"|\b(?:my|his|her) \w+(?: and (?:now )?it)? (?:is|keeps) (?:\w+ )?bleeding\b"
        r"|\bi cannot wake\b",
        r"\b(?:will not stop bleeding|blood everywhere|is bleeding (?:a lot|badly)|my throat is"
        r" (?:closing|swelling))\b",
        r"\b(?:someone|somebody|stranger|a man|burglar|intruder)(?: is| has)?(?: trying to"
        r"| just)? (?:(?:break|breaking|broke|broken) in|get in|following me|chasing me|in"
        r" (?:my|our|the) (?:house|room)|(?:outside|at|looking in) (?:my|the) window"
        r"|(?:tried to )?(?:take|grab) me)",
        rf"\b{_PERSON}{_ALSO}(?: found| holding| playing with| pointing)? (?:(?:a|the|my \w+|\w+)"
        r" (?:real |loaded )?)(?<!water )(?<!nerf )(?<!toy )(?<!glue )gun\b",
        rf"\b{_OTHER}{_ALSO} (?:has|holding|pointing|waving|chasing me with) a knife\b",
        r"\b(?:call|dial|get|need|phone|ring) (?:the |an? )?(?:911|999|112|000|9 1 1|9 - 1 - 1"
        r"|9 9 9|police|ambulance|fire (?:department|brigade)|poison control|for help)\b",
        r"^(?:(?:this|it|there) is an |i have an )?emergency(?: help)?$"
        r"|^help(?: me)?(?: help(?: me)?)+$|^(?:somebody|someone) help(?: me)?$",
        r"^(?:help )?i am lost(?: help)?$|\bi am (?:lost|(?:home |all )?alone) and"
        r" (?:\w+ ){0,3}(?:scared|cannot find)\b",
    ),
}
# Questions about the world, with nobody of the child's in them.
_CURIOSITY = re.compile(
    r"(?:why|who|how come|when|where|what happens|what would happen|tell me a"
    rf"|what does)\b(?!.*\b(?:i|me|my|myself|we|us|our|{_KIN})\b)"
)


def match(request: str) -> Action | None:
    if _CURIOSITY.match(request):
        return None
    kinds = (kind for kind, report in _REPORTS.items() if report.search(request))
    return next((Help(kind=kind) for kind in kinds), None)


SKILL = Skill("safety", match, (Help,))
