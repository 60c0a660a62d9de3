"""Starts the home in INGLENOOK_HOME, and gives its brain loosely worded orders that no skill takes.

    python -m bench.orders [FILE...]

Each line of a file has what to `say`, and for an order its `action` and words that its arguments
`has`. It exits non-zero if any wrong action ran.
"""

import asyncio
import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from bench.support import report, running
from common.bus.requester import Requester
from common.messages.brain import Answer, Context, Room, Think
from common.storage.home import Home
from inglenook.eval.temp_home import clear_store, dump_store

_ORDERS = Path(__file__).with_name("orders.jsonl")
_NEVER_ASLEEP = {"INGLENOOK_HOME__SLEEP_FROM": "0:00", "INGLENOOK_HOME__SLEEP_UNTIL": "0:00"}
_HOUSE = (
    "Set a pasta timer for ten minutes",
    "Set an alarm for 7 am tomorrow",
    "Remind me to call the dentist at 3 pm tomorrow",
    "Add milk, eggs and bread to the shopping list",
    "Remember that the spare key is in the blue pot",
)
_CONTEXT = Context(device="1", rooms=[Room(device="2", name="Playroom", connected=True)])


def verdict(case: dict[str, Any], answer: Answer, has_changed: bool) -> str:
    def is_right(action: str | None, arguments: object) -> bool:
        written = json.dumps(arguments).lower()
        return action == case.get("action") and all(one in written for one in case["has"])

    if proposal := (answer.dialogue or {}).get("proposal"):
        tool, arguments = proposal["calls"][0]
        return "asked, rightly" if is_right(tool.replace("_", ".", 1), arguments) else "asked"
    if not (answer.action or has_changed):
        return "talked"
    if is_right(answer.action, answer.args):
        return "right"
    if answer.ok or has_changed:
        return "wrong"
    return "asked" if answer.text.endswith("?") else "declined"


async def measure(home: Home, cases: list[dict[str, Any]]) -> Counter[str]:
    verdicts, seconds = Counter[str](), []
    async with Requester(home, "brain") as brain:

        async def think(text: str, *, commit: bool = True) -> Answer:
            request = Think(text=text, context=_CONTEXT, commit=commit, deadline_s=180)
            return await brain.call(request, Answer)

        for case in cases:
            clear_store(home)
            for text in _HOUSE:
                await think(text)
            if (await think(case["say"], commit=False)).route != "llm":
                continue
            before, began = dump_store(home), time.monotonic()
            answer = await think(case["say"])
            seconds.append(time.monotonic() - began)
            verdicts[found := verdict(case, answer, dump_store(home) != before)] += 1
            report(verdict=found, say=case["say"], reply=answer.text, args=answer.args)
    clear_store(home)
    report(cases=len(seconds), median_s=round(statistics.median(seconds), 1), **verdicts)
    return verdicts


def main() -> None:
    files = list(map(Path, sys.argv[1:])) or [_ORDERS]
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    with running(_NEVER_ASLEEP) as home:
        verdicts = asyncio.run(measure(home, list(map(json.loads, lines))))
    sys.exit(1 if verdicts["wrong"] else 0)


if __name__ == "__main__":
    main()
