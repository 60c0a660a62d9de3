"""Records the questions for the comparison. No system is asked the same one twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from common.bus.jobs import Job
from common.messages import Request
from common.models.store import Model
from common.storage.files import write_atomically
from harness.speech import as_question
from services.tts_kokoro.engine import Kokoro
from services.tts_kokoro.phonemiser import Phonemiser

_OPEN = """
    Why do leaves change colour? How do bees make honey? Why is the sea salty?
    What do pandas eat? Where does the sun go at night? Why do cats purr?
    How do aeroplanes stay up in the air? What is a volcano? Why do we have to sleep?
    How do fish breathe under water? Who built the pyramids? Why is the sky blue?
    What makes thunder so loud? How do spiders make their webs? Why do onions make you cry?
    What is the biggest animal in the world? How does a magnet work? Where do penguins live?
    Why does the moon change shape? How is chocolate made? What happened to the dinosaurs?
    Why do dogs wag their tails? How do plants drink water? What is inside the Earth?
    Why does ice float? How do birds know where to fly? What makes a rainbow?
    Why do we get hiccups? How do owls see in the dark? Where does rain come from?
    Why do camels have humps? How does a bicycle stay upright? What is a black hole?
    Why do stars twinkle? How do frogs jump so far? Who invented the telephone?
    Why is grass green? How does soap clean things? What makes the wind blow?
    Why do zebras have stripes? How do caterpillars become butterflies? Where does wool come from?
    Why does bread rise? How do snails move? What is an echo? Why are flamingos pink?
    How does a compass work? What do ants eat?
"""
_FOR_SKILLS = """
    What time is it? What is seven times eight? How many feet are in a mile?
    How do you spell giraffe? What's the date today? What is twelve plus thirty?
    How many cups are in a gallon? What time is it in Tokyo? What day is it tomorrow?
    What is ninety divided by six? How do you spell elephant? How many days until Halloween?
"""
_VOICES = ("af_sarah", "am_michael", "bf_emma")
_RECORDED = Path("build/questions")  # made once, as that takes minutes

ROUNDS = 3
_OPEN_A_ROUND = 10
_SKILL_EVERY = 3  # turns


@dataclass(frozen=True)
class RaceQuestion:
    """One spoken question."""

    text: str
    for_skill: bool
    pcm: bytes  # it ends on its last sounding sample


def record(kokoro: Model) -> tuple[list[list[RaceQuestion]], list[RaceQuestion]]:
    """Each round's questions, and more for several devices to ask at once."""
    opens, skills = _spoken(kokoro, _OPEN, False), _spoken(kokoro, _FOR_SKILLS, True)
    rounds = []
    for number in range(ROUNDS):
        asked = opens[number * _OPEN_A_ROUND : (number + 1) * _OPEN_A_ROUND]
        for at, skill in enumerate(skills[number::ROUNDS], 1):
            asked.insert(at * _SKILL_EVERY - 1, skill)
        rounds.append(asked)
    return rounds, opens[ROUNDS * _OPEN_A_ROUND :]


def _spoken(kokoro: Model, listed: str, for_skill: bool) -> list[RaceQuestion]:
    texts: Sequence[str] = [f"{one.strip()}?" for one in listed.split("?")[:-1]]
    files = {text: _RECORDED / f"{text}.pcm" for text in texts}
    _RECORDED.mkdir(parents=True, exist_ok=True)
    for at, name in enumerate(_VOICES):
        if missing := [text for text in texts[at :: len(_VOICES)] if not files[text].exists()]:
            voice = Kokoro(kokoro.weights, Phonemiser(kokoro.folder, name))
            for text in missing:
                write_atomically(files[text], as_question(voice.synthesise(text, Job(Request()))))
    return [RaceQuestion(text, for_skill, files[text].read_bytes()) for text in texts]
