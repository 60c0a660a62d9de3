"""How much of a conversation is remembered, by the gateway and the bridge alike."""

MAX_TURNS = 24
FORGET_AFTER_S = 30 * 60
