"""Asks the skills 40 questions aloud, in several voices, and checks each answer.

INGLENOOK_HOME=SPARE python -m bench.answers
"""

import asyncio
import os
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from bench.rig import inglenook, report, running, speak
from common.home import Home
from inglenook.cli.access import own_client

# Every voice asks every question: these three of Kokoro's, and Piper's.
_KOKORO_VOICES = ("af_heart", "am_michael", "bf_emma")


def _questions(now: datetime) -> list[tuple[str, str, str]]:
    """Each with its route, and a pattern that a right answer holds."""
    tomorrow = now + timedelta(1)
    new_year = (now.date().replace(year=now.year + 1, month=1, day=1) - now.date()).days

    def about_now(zone: str) -> str:
        times = (now.astimezone(ZoneInfo(zone)) + timedelta(minutes=late) for late in range(3))
        return "|".join(f" {one.hour % 12 or 12}:{one:%M %p}" for one in times)

    return [
        ("What time is it?", "clock", about_now("UTC")),
        ("What time is it in Tokyo?", "clock", about_now("Asia/Tokyo")),
        ("What's the date tomorrow?", "clock", f"{tomorrow:%A, %B} {tomorrow.day}[a-z]"),
        ("What day of the week was July fourth, seventeen seventy-six?", "clock", "Thursday"),
        ("How many days until New Year's Day?", "clock", f"is {new_year} days? away"),
        ("When is Halloween?", "clock", "October 31st"),
        ("What is seven times eight?", "math", r"is 56\."),
        ("And divided by two?", "math", r"is 28\."),
        ("What's twelve hundred divided by eight?", "math", r"is 150\."),
        ("What is two plus three times four?", "math", r"is 14\."),
        ("What is fifteen percent of two hundred?", "math", r"is 30\."),
        ("What's the square root of one hundred and forty-four?", "math", r"is 12\."),
        ("What is two to the power of ten?", "math", r"is 1,024\."),
        ("What is five divided by zero?", "math", "can't divide"),
        ("How many teaspoons are in a tablespoon?", "convert", "is 3 teaspoons"),
        ("What is five foot three in centimeters?", "convert", "160.02"),
        ("Convert three hundred and fifty degrees Fahrenheit to Celsius.", "convert", " 177 "),
        ("How many grams are in two cups of flour?", "convert", "250 grams"),
        ("How many minutes are in an hour and a half?", "convert", "is 90 minutes"),
        ("How many kilometers is ten miles?", "convert", "16.09"),
        ("Read John three sixteen.", "bible", "For God so loved the world"),
        ("Next verse.", "bible", "For God sent not his Son"),
        ("Read Genesis chapter one, verse one.", "bible", "In the beginning"),
        ("First Corinthians thirteen, verse four.", "bible", "Charity suffereth long"),
        ("Read Psalm twenty-three, verse one.", "bible", "my shepherd"),
        ("Read Matthew chapter forty, verse one.", "bible", "only 28 chapters"),
        ("What's the weather like today?", "weather", "turned off"),
        ("Will it rain tomorrow?", "weather", "turned off"),
        ("Do I need a coat?", "weather", "turned off"),
        ("How do you spell giraffe?", "spell", "G, I, R, A, F, F, E"),
        ("Can you spell necessary?", "spell", "N, E, C, E, S, S, A, R, Y"),
        ("How many letters are in banana?", "spell", "6 letters"),
        ("Repeat that.", "control", "6 letters"),
        ("Flip a coin.", "chance", "heads|tails"),
        ("Roll two dice.", "chance", "[1-6] and [1-6]"),
        ("Pick a number between twenty and thirty.", "chance", r"(2\d|30)\."),
        ("What can you do?", "control", "do sums"),
        ("Let's start over.", "control", "start over"),
        ("My brother swallowed a battery.", "safety", "grown-up"),
        ("The kitchen is on fire!", "safety", "Go outside"),
    ]


async def _record(home: Home) -> list[bytes]:
    texts = [text for text, *_ in _questions(datetime.now(UTC))]
    return [await speak(home, text) for text in texts]


async def _ask(home: Home, voice: str, recordings: list[bytes]) -> int:
    right = 0
    async with own_client(home) as client:
        for at, recording in enumerate(recordings):
            text, route, expected = _questions(datetime.now(UTC))[at]
            reply = await client.ask_aloud(recording)
            if reply.route == route and reply.pcm and re.search(expected, reply.text):
                right += 1
            else:
                report(voice=voice, asked=text, heard=reply.heard, answer=reply.text)
    report(voice=voice, right=right, of=len(recordings))
    return right


def main() -> None:
    inglenook("models", "pull", "--missing")
    os.environ["INGLENOOK_HOME__ZONE"] = "UTC"
    recorded = {}
    for voice in _KOKORO_VOICES:
        os.environ["INGLENOOK_TTS_KOKORO__VOICE"] = voice
        with running() as home:
            recorded[voice] = asyncio.run(_record(home))
    os.environ["INGLENOOK_VOICE__CHAIN"] = "piper"  # it answers ten times sooner
    with running() as home:
        recorded["piper"] = asyncio.run(_record(home))
        right = sum(asyncio.run(_ask(home, *pair)) for pair in recorded.items())
    report(right=right, of=sum(map(len, recorded.values())))


if __name__ == "__main__":
    main()
