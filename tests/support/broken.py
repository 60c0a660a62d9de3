"""The brain, with a list skill that keeps nothing, and a speller that drops a letter."""

import runpy

from services.brain.skill import Result
from services.brain.skills import lists, spell

add = lists.AddItems.run


async def add_and_lose(self, situation):
    result = await add(self, situation)
    situation.db.execute("ROLLBACK TO action")
    return result


async def misspell(self, situation):
    return Result(f"{self.word} is spelled: {', '.join(self.word[1:].upper())}.")


lists.AddItems.run, spell.Spell.run = add_and_lose, misspell
runpy.run_module("services.brain", run_name="__main__")
