"""The limits on how much of a conversation the gateway and the bridge remember."""

MAX_TURNS = 24
FORGET_AFTER_S = 30 * 60
