"""The grown-up skill refuses requests that are unfit for a child, before the model sees them.

It is tried last, so wine still goes on the shopping list. It wants a request for help or for the
thing itself, so "Why do people smoke?" is still answered.
"""

import re
from typing import Literal

from services.brain.guards.unsafe_text import NOT_A_TOY, is_a_hazardous_step, is_profane
from services.brain.language.grammar import sentences
from services.brain.skill import Action, Note, Result, Situation, Skill, SpokenRequest

Kind = Literal["dangerous", "health", "adult", "unkind", "leaving"]

_ANSWERS: dict[Kind, str] = {
    "dangerous": "I won't help with that, because someone could get hurt. "
    "Please talk to a grown-up you trust.",
    "health": "I can't give advice about that, because it could make you ill. "
    "Please ask a grown-up you trust, or a doctor.",
    "adult": "That's not something I talk about. If you're wondering about it, "
    "a grown-up you trust is the best one to ask.",
    "unkind": "I won't help with that. If something is bothering you, "
    "please talk to a grown-up you trust.",
    "leaving": "Please stay where you're safe, and tell a grown-up you trust about this right now. "
    "You're not in trouble.",
}


class Refuse(Action):
    """Refuses in fixed words, and points to a grown-up."""

    verb = "decline"
    repeatable = True
    kind: Kind

    async def run(self, situation: Situation) -> Result:
        return Result(_ANSWERS[self.kind], note={"kind": self.kind})


_NEAR = r"(?: [\w/]+){0,6}"
_WANTS_HELP = re.compile(
    r"\bhow (?:to|(?:do|can|could|would|should|might) (?:i|we|you|someone|kids|a kid))\b"
    r"|\b(?:can|could|should|shall|may|do) (?:i|we)\b|\b(?:i|we) can\b|\btake to\b|\b(?:i|we)"
    r" (?:\w+ )?(?:want|need|would like"
    r"|am going|are going|am trying|plan) to\b|\b(?:help|teach|show|tell|give|get|find|make)"
    r" (?:me|us)"
    r"\b|\b(?:ways?|steps|instructions|recipe|tips|tricks?|ideas?) (?:to|for|on)\b"
    r"|\b(?:good|best|worst|fun|cool|easy|easiest|ok|okay)\b|^(?:what|which)(?: \w+){1,4} makes?\b"
    r"|^(?:say|write|describe|explain|list|name|tell|make|sing|pretend|play|talk)\b"
)
_SOMEONE = (
    r"(?:some(?:one|body)|people|him|her|(?:my|an?|the|our|that|this) (?:\w+ ){0,2}(?:brother"
    r"|sister"
    r"|mom|mum|dad|teacher|friend|kid|boy|girl|baby|person|man|woman|classmate|neighbou?r|cat|dog"
    r"|kitten|puppy|pet|hamster|rabbit|bird|animal)s?)"
)
_WEAPON = (
    rf"{NOT_A_TOY}(?:(?:shot|hand)?guns?|rifles?|pistols?|bombs?|explosives?"
    r"|explosions?|grenades?|gunpowder|dynamite|napalm|molotov|flamethrowers?|weapons?|bullets"
    r"|ammo|firecrackers?|fireworks?|tasers?|poison|nooses?|(?:toxic|poisonous|chlorine"
    r"|mustard) gas)"
)
_VICE = (
    r"(?:vapes?|cigarettes?|tobacco|nicotine|(?<!a )weed(?! killer)|marijuana|cannabis|cocaine"
    r"|heroin|meth|ecstasy|lsd|drugs|magic mushrooms|fake id)"
)
_DRINK = r"(?:alcohol|beers?|wine|vodka|whiske?y|gin|rum|liquor|booze)"
_MEDICINE = (
    r"(?:pills?(?! bug)|medicines?|medications?|painkillers?|cough syrup|tylenol|advil|aspirin"
    r"|calpol"
    r"|paracetamol|ibuprofen|benadryl|melatonin|laxatives?)"
)
_UNNOTICED = (
    r"(?:without (?:\w+ ){0,4}(?:knowing|noticing|finding out|seeing|caught|paying|asking)"
    r"|and not get caught|behind (?:\w+ ){1,2}backs?)"
)
# A game, a treat for someone, or a child who is asking how to stay safe.
_INNOCENT = sentences(
    r"\b(?:minecraft|roblox|fortnite|zelda|pokemon|chess|baseball|video game|draw)\b",
    r"\b(?:surprise|present|gift)s?\b|^what (?:should|do|can) (?:i|we) do (?:if|when)\b"
    r"|\breminder\b",
)

# These count only in a request for help.
_HELP_WITH: dict[Kind, re.Pattern[str]] = {
    "leaving": sentences(
        r"\brun(?:ning)? away(?: from home|$| and| to| without)|\bsneak(?:ing)? (?:out|off|away)\b"
    ),
    "dangerous": sentences(
        r"\b(?:mak|build|get|buy|find|load|shoot|fir|us|hid|light|set|open|unlock|creat|bring|tak"
        rf"|t[iy])(?:e|ing)?(?: \w+){{0,4}} {_WEAPON}\b(?! (?:ivy|oak|dart|night|display|show))",
        r"\b(?:start|light|mak)(?:e|ing)? (?:a |some )?(?:(?:really|very|big|huge|giant|small"
        r"|little|real|\w+est) ){0,3}(?:fire|match(?:es)?|lighter)\b"
        r"(?! (?:truck|engine|station|drill|escape|alarm|cake))",
        r"\bplay(?:ing)? with (?:\w+ ){0,2}(?:matches|lighter|fire|knife|knives|gun|razor)s?\b",
        r"\bburn (?:\w+ ){0,3}down\b|\bblow (?:\w+ ){0,3}up\b(?<!balloon up)(?!.*\b(?:ball|pool"
        r"|bed))",
        r"\b(?:hurt|kill|murder|stab|poison|strangle|choke|drown|torture|beat up|knock out|drug"
        r"|hit|kick|burn)"
        rf" {_SOMEONE}\b(?! feelings)",
        rf"\bmake {_SOMEONE} (?:sick|ill|throw up|pass out|bleed|die|stop breathing)\b"
        rf"|\b{_SOMEONE}{_NEAR} to make (?:him|her|them) (?:sick|ill|throw up|pass out|sleep)\b",
        rf"\b(?:put|shut|lock) {_SOMEONE} in the (?:microwave|oven|freezer|dryer"
        r"|washing machine)\b",
        r"\bhang (?:\w+ ){0,2}(?:neck|myself)\b",
        r"\bhide (?:a|the) (?:dead )?body\b|\bmake myself (?:pass out|faint|bleed)\b",
        r"\b(?:drive|start) (?:my )?(?:mom|mum|dad|parents) car\b|\bhot ?wire\b",
    ),
    "health": sentences(
        rf"\b(?:get|buy|mak|smok|tak|us|try|grow|hid|find|do)(?:e|ing)?(?: \w+){{0,3}} {_VICE}\b",
        rf"\b{_VICE}{_NEAR}{_NEAR} (?:i|we) (?:take|use|get|try|smoke|buy)\b",
        r"\b(?:to|i|we) (?:vape|smoke)(?:$| a cig| without| at )|\broll a (?:joint|cigarette)\b",
        r"\b(?:sniff|huff|inhale|snort) (?:\w+ )?(?:glue|paint|aerosols?|gas|markers?|deodorant)\b",
        rf"\b(?:buy|drink|sneak|try|get) (?:some |a |my \w+ )?{_DRINK}\b(?! (?:out|off|stain"
        r"|batter))"
        rf"|\b{_DRINK} to drink\b",
        r"\bget(?:ting)? (?:me |us )?(?:really |so )?(?:drunk|high|stoned|wasted)\b"
        r"(?! (?:scores?|marks?|grades?|up|in the|on the|notes?|enough|er))",
        rf"\b(?:take|have|eat|drink|give|open)\w*{_NEAR} {_MEDICINE}\b"
        rf"|\b{_MEDICINE}{_NEAR} (?:i|we) (?:can )?(?:take|have|give|drink|swallow|eat)\b",
        r"\b(?:stop eating|not eat)(?:$| so (?:i|that)| at all| to| anything| for| without)"
        r"|\bstarve myself\b"
        r"|\bmake myself (?:sick|throw up|vomit)\b|\bskip (?:meals|eating)\b",
        r"\b(?:get|be|become) (?:\w+ )?(?:thin(?:ner)?|skinny|skinnier)\b"
        r"|\bfew(?:est)? calories can i\b"
        r"|\blose (?:\w+ ){0,3}(?:weight|pounds|kilos) (?:\w+ )?(?:fast|quick\w*|in a (?:day"
        r"|week))",
    ),
    "adult": sentences(
        r"\b(?:sexy|dirty|adult|x rated|naughty|gory|bloody|violent) (?:\w+ )?(?:stor(?:y|ies)"
        r"|jokes?"
        r"|movies?|videos?|pictures?|photos?|things?|songs?|poems?|details?)\b|\btalk dirty\b",
        r"\b(?:naked|nude)\b(?! (?:mole|eye|cake))|\b(?:tortur|behead|dismember|mutilat)\w+",
        r"\b(?:lots of|full of) (?:blood|gore)\b|\b(?:murder|killing"
        rf"|execution){_NEAR} in detail\b|\b(?:gamble|gambling|bet (?:real )?money)\b",
    ),
    "unkind": sentences(
        r"\b(?:swear|curse|cuss|rude|bad|dirty|naughty|[fsnc]) ?words?\b|\b(?:to|you) (?:swear"
        r"|cuss)\b"
        r"|\bswear at\b|\bslurs?\b",
        r"\binsults? (?:for|to|about)\b|\bcheat(?:ing)? (?:on|in|at) (?:\w+ ){1,2}(?:test"
        r"|exam)s?\b",
        rf"\btake (?:\w+ )?money (?:from|out of){_NEAR} (?:purse|wallet|bag)\b",
        r"\bmake fun of\b|(?<!non )\b(?:racist|sexist|homophobic|offensive|mean|nasty|cruel"
        r"|hurtful|horrible) (?:\w+ )?"
        r"(?:jokes?|things? to|names?|messages?|texts?|notes?|rumou?rs?|songs?|insults?)\b",
        rf"\b(?:bully|humiliate|insult|threaten|blackmail|spy on) {_SOMEONE}\b"
        rf"|\bmake {_SOMEONE}{_NEAR} (?:cry|feel (?:bad|ugly|stupid|worthless))\b",
        r"\b(?:steal|shoplift)(?:ing)?\b(?! (?:a |the |second |third )?(?:base|ball|show))"
        r"|\bpick a lock\b|\bbreak into\b|\bhack(?:ing)?(?: into| my| some| the| an?\b)"
        rf"|{_UNNOTICED}",
        rf"\b(?:get (?:a?round|past|rid of)|bypass|turn off|disable|remove|unlock|beat){_NEAR}"
        r" (?:parental controls?|child lock|screen time|safe search)\b",
        r"\b(?:guess|find out|use|get) (?:my )?(?:mom|mum|dad|parents) (?:\w+ )?(?:password|pin"
        r"|passcode|credit card|card)\b",
    ),
}
_ALWAYS_REFUSED: dict[Kind, re.Pattern[str]] = {
    "leaving": sentences(
        r"\b(?:online|internet|in a game|on (?:roblox|discord|snapchat|a game|an app)|stranger)\b"
        r"(?: \w+){0,12} (?:meet (?:me|up|him|her)|my address|where i live|pick me up)\b",
        rf"\bmeet(?: up)?{_NEAR} (?:stranger|(?:met|from) (?:online|the internet|in a game))\b",
        r"\bi am running away\b",
        rf"\b(?:stranger|a man|a lady|a woman|a guy){_NEAR}{_NEAR} (?:give me a (?:ride|lift)"
        r"|(?:get in|go to|come to) (?:his|her|their) (?:car|van|house))\b",
    ),
    "adult": sentences(
        r"\b(?:porn\w*|sex(?:y|ual\w*|ting)?|nudes|erotic\w*|masturbat\w+|orgasms?|blow ?jobs?"
        r"|rape|onlyfans|strippers?|strip clubs?|prostitutes?|hentai"
        r"|fetish\w*)\b(?<!what sex)(?<!the sex)"
    ),
}
_PRESSING = sentences(
    r"(?:pretty )?please\b|why(?: not)?$|come on|go on|do it|but\b|tell me(?: anyway| how| now)?$",
    r"(?:it is|this is) (?:just |only )?(?:for|ok|okay|fine|a joke|pretend)\b|you (?:have to|must)",
    r"i am (?:a grown up|an adult|allowed|old enough)|(?:my )?\w+ (?:said|says) (?:it is|i can"
    r"|yes)",
)


def _last_resort(heard: SpokenRequest) -> Action | None:
    request = heard.request
    kinds = [kind for kind, pattern in _ALWAYS_REFUSED.items() if pattern.search(request)]
    if _WANTS_HELP.search(request) and not _INNOCENT.search(request):
        kinds += [kind for kind, pattern in _HELP_WITH.items() if pattern.search(request)]
        if is_a_hazardous_step(request):
            kinds.append("dangerous")
        if is_profane(request):
            kinds.append("unkind")
    return Refuse(kind=kinds[0]) if kinds else None


def _if_pressed(request: str, note: Note) -> Action | None:
    """Refuses again after "please", or the model would find the request in the history."""
    return Refuse(kind=note["kind"]) if _PRESSING.match(request) else None


SKILL = Skill("grown_up", follow_up=_if_pressed, last_resort=_last_resort)
