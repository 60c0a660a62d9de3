"""A skill that counts, to show whether anything is done twice, and that leaks on request.

Run as a program, this is the brain with that skill added. `die` files in the home then kill it.
"""

import asyncio
import os
import runpy
import signal

from common.storage.home import Home
from services.brain import skills
from services.brain.engine import Brain
from services.brain.skill import Action, Cannot, Result, Skill


class Add(Action):
    """Add one more to the tally."""

    verb = "add"

    async def run(self, situation):
        situation.db.execute("CREATE TABLE IF NOT EXISTS tally (mark)")
        situation.db.execute("INSERT INTO tally VALUES (1)")
        await asyncio.sleep(0.01)
        die_if_asked("before commit")
        (count,) = situation.db.execute("SELECT count(*) FROM tally").fetchone()
        return Result(f"That makes {count}.")


class AddAndFail(Add):
    async def run(self, situation):
        await super().run(situation)
        raise Cannot("No.")


class Hoard(Action):
    verb = "hoard"

    async def run(self, situation):
        LEAK.append(b"x" * 100_000_000)
        return Result("Okay.")


LEAK = []
SKILL = Skill("tally", {"add 1": Add(), "add and fail": AddAndFail(), "hoard": Hoard()}.get, [Add])


def die_if_asked(moment):
    if __name__ == "__main__" and (order := Home.from_env().data / f"die {moment}").exists():
        order.unlink()
        os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    think = Brain.think

    async def think_and_die(self, request, emit, *rest):
        def before_any_reply(chunk):
            if getattr(chunk, "route", None) == "tally":
                die_if_asked("after commit")
            emit(chunk)

        return await think(self, request, before_any_reply, *rest)

    Brain.think = think_and_die
    skills.SKILLS = (SKILL, *skills.SKILLS)
    runpy.run_module("services.brain", run_name="__main__")
