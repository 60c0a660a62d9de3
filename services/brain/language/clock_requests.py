"""The ways to ask for the time or the date, and what only sounds like them."""

from services.brain.language.grammar import sentences

ASKS_THE_TIME = sentences(
    r"\b(?:what|which) (?:(?:the|current|exact) )*(?:time(?: of (?:the )?day)?|hour(?: and \w+)?)"
    r" (?:(?:right )?now )?(?:is(?:$| (?:it|right|now|showing|there|here|on the|the clock))"
    r"|it (?:is|\w+ be)|\w+ it be|are we|(?:do )?(?:you|we) have|have (?:you|we)|does the)\b",
    r"\b(?:the|current|exact|correct|local|present|right|precise) (?:time|hour$)\b"
    r"(?! (?:to|for (?:a|that|this|you)|of (?:the )?(?:year|month)))",
    r"^(?:what |tell(?: me)? |say |check |i need |give me )?"
    r"time(?: check| now| right now| is it| is what| it is)?$",
    r"\bhow (?:late|early) (?:is it|it is)\b|\bwhat the (?:clock|time) (?:is|says)\b",
    r"\b(?:says?|is|showing) on the clock$|\bthe clock (?:says?|read|show)$",
    r"\b(?:date|day) and (?:the )?time\b|\btime and (?:the )?(?:date|day)\b",
)
ASKS_THE_DATE = sentences(
    r"\b(?:what|which) (?:(?:is|the|exact|current) )*(?:date|day|weekday|month|year)\b",
    r"\b(?:the|current|exact|correct|full|calendar) (?:date|weekday|day|month|year)\b",
    r"^(?:(?:tell|give) me |i need |say |check )?date(?: check| info\w*| is what)?$",
)
SOMETHING_ELSE = sentences(
    # A definition, and an answer to the model's own question.
    r"(?:^| )what is (?:an? )?(?:time|day|month|year|weekday)$",
    r"^(?:the |what )?(?:day|month|year|weekday)$",
    r"^is \w+ a weekday$",
    # The family's plans.
    r"\b(?:a da(?:te|y)|(?:my|our) (?:calend[ae]r|time|date|day)|time to|going on|happen)\b",
    r"\b(?:when (?:i|we|you|do)|(?:am|do|will|did) i|i have(?! the)|have on(?! your))\b",
    r"\b(?:(?:is|are) there|any(?! idea)|remind me (?:to|about|at|on|in))\b",
    r"^what (?:is (?:up|on)|about)\b|\b(?:about|like)$|\bhow (?:was|is (?!the (?:time|date)))",
    r"\bdo you say\b|\btime ?zone (?:in|of|for|is)\b",
)
