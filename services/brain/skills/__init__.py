"""The built-in skills, one to a file, in the order in which they are tried."""

from services.brain.skills import (
    alarm,
    announce,
    bible,
    chance,
    clock,
    control,
    convert,
    grown_up,
    lists,
    math,
    media,
    memory,
    reminder,
    safety,
    spell,
    steps,
    timer,
    weather,
    web,
)

SKILLS = tuple(
    module.SKILL
    for module in (
        safety,
        # These carry words of the speaker's own, which may sound like any other request.
        *(announce, memory, reminder, lists),
        # "Stop" takes a ring before the music, and "next" a step before a track.
        *(timer, alarm, steps, media, control),
        *(spell, clock, math, convert, bible, weather, chance, web),
        grown_up,
    )
)
