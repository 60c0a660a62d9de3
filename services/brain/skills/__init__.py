"""One file a skill. They are tried in this order."""

from services.brain.skills import (
    bible,
    chance,
    clock,
    control,
    convert,
    math,
    safety,
    spell,
    weather,
    web,
)

SKILLS = tuple(
    module.SKILL
    for module in (safety, control, spell, clock, math, convert, bible, weather, chance, web)
)
