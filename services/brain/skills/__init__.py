"""One file a skill. They are tried in this order."""

from services.brain.skills import clock, control

SKILLS = (control.SKILL, clock.SKILL)
