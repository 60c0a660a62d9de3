"""The conversation as a pure state machine: events and the time go in, and commands come out.

Nothing here does I/O or reads a clock. Start with `conversation.py`, and then `turn.py`.
"""
