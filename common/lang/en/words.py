"""Patterns for the English words that both the gateway and the brain must know."""

HESITATION = r"u+[hm]+|e+r+m*"
STOP_WORDS = r"(?:be )?quiet|shut up|shush|hush|s+hh+"  # besides "stop" itself
STOP_VERBS = r"stop|cancel|dismiss|silence"  # which take an object, as in "stop the timer"
