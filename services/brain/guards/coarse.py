"""Words that the model may not say to a child, whatever it was asked and whatever its persona."""

import re

NOT_FOR_CHILDREN = "Sorry, I can't say that one. Please ask a grown-up."

# None with an everyday sense, such as "hell" or "ass" in a verse that is being explained.
_COARSE = re.compile(
    r"(?i)\b(?:(?:mother)?f+u+c+k\w*|f\*+\w*|(?:bull)?shit(?:s|ty|ting|head)?|bitch(?:es|y|ing)?"
    r"|cunts?|a(?:ss|rse)holes?|dickheads?|wank\w*|twats?|bastards?|goddamn\w*|sluts?|whores?"
    r"|nigg(?:er|a)s?|faggots?|retards?|porn\w*|blow ?jobs?|orgasm\w*|masturbat\w+|dildos?"
    r"|erotic\w*"
    r"|ha(?:ve|s|d|ving) sex|sexual intercourse|kill yourself)\b"
)


def is_coarse(text: str) -> bool:
    return bool(_COARSE.search(text))
