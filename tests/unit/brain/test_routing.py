"""Who gets a question, and how soon."""

import random
import time

import pytest

from common.bus.codec import decode, encode
from common.messages.brain import Think
from common.protocol import MAX_QUESTION
from harness.lone_brain import lone_brain
from services.brain.skill import Skill
from services.brain.skills import SKILLS
from tests.support.talk import table

OPEN = """
What is 9/11?
What does 24/7 mean?
What is 7-11?
What time does the zoo open?
How do timers work?
Who was John the Baptist?
What does John 3:16 mean?
What is time?
What is a date?
What is Easter?
What time is it in the morning?
When is my birthday?
Do you have time for a story?
How was your day?
What is on tomorrow?
How hot is the sun?
Is it hot in here?
Text James 5.
How do I stop hiccups?
Why do plants start over in spring?
How do you say what time is it?
I'm going to Paris, do I need a coat?
What's the weather like on Mars?
What's the weather in summer?
What is the temperature of the sun?
What temperature for chicken?
How does rain form?
It is raining.
How many days are in a school term?
How long until dinner?
How long until 2050?
Is it 7?
Is Saturday a weekday?
I can count to ten.
Turn the fan to 100.
How many quarter cups in 100 grams?
Who is first, Adam or Noah?
Is the pool open on Saturday?
Count to ten in Spanish.
What comes after the Bronze Age?
What's half of 350 degrees?
Is gas 350 a gallon?
How many is a lot?
How many I need?
How do you write a letter?
How do you write poetry?
Spell their as in over there.
What does the Bible start with?
Which is bigger, a whale or a bus?
Pick the bigger one, 3 or 5.
Pick up Sam or Ella.
Who goes first in chess, white or black?
How many miles to the gallon?
How many cups of coffee in a day?
How many grams of protein in a cup?
Convert 10 pounds to dollars.
Cast a spell on me.
How do you spell cat in Spanish?
What are the odds of a coin flip?
Do hedgehogs roll up when they die?
March 3
At 3:16
Seven.
Six and seven.
And times two?
Go on.
What is an egg timer?
Who invented the alarm clock?
The smoke alarm is beeping
What should I set the timer for to boil an egg?
Remind me how to boil an egg
List the planets
What's on the endangered species list?
Give me a list of things to do in Leeds
Order everything on my shopping list
Tell Mum I'm late
Play a game with me
Where is Paris?
Can you remember the capital of Peru?
"""
OWNED = """
My watch has stopped, what time is it? => clock
I'm baking a cake. How many teaspoons are in a cup? => convert
I'm stuck. What's 7 times 8? => math
Can you help me with a math problem? => math
Is it going to snow this weekend? => weather
Is it warm enough to play outside? => weather
Who goes first? Flip a coin. => chance
Is it noon yet? => clock
Denver weather => weather
Mum won't tell me how to spell because => spell
Let's settle this with a coin toss. => chance
Could you read me Psalm 23, please? => bible
Play song 2. => media
Remind me to flip a coin at five => reminder
Remember that the weather is cold in Leeds => memory
Tell everyone what time it is => announce
Add an egg timer to the shopping list => list
Remind me what time it is => clock
Add 5 and 3 => math
"""
HARD = ["1 ", "1+", "(", "one ", "a ", "what is ", "i ", "1 cup ", "spell ", "john 1 ", "in ", "9"]
LEADS = [
    *("we need ", "no ", "is the ", "make my ", "change my reminder "),
    *("", "how many time weather roll spelled in ", "set a timer for ", "remind me to "),
    *("is my shopping list alarm ", "on my list add ", "tell ", "remember ", "where is "),
    *("what does ", "pick ", "how long until "),
]


def routed(question, skills=SKILLS):
    call = lone_brain(tuple(skills), "Pip").owner_of(Think(text=question))
    return call.skill.name if call else "llm"


def cost_s(question):
    began = time.thread_time()
    routed(question)
    return time.thread_time() - began


def least_costs_s(questions, rounds):
    """Each one's least so far, round by round. A shared core can be slow for seconds on end."""
    least = [min(cost_s(question), cost_s(question)) for question in questions]
    for _ in range(rounds):
        least = list(map(min, least, map(cost_s, questions)))
        yield least


def test_no_skill_steals_a_question():
    assert [question for question in table(OPEN) if routed(question) != "llm"] == []


def test_a_question_reaches_its_skill_however_it_is_wrapped():
    assert [(question, routed(question)) for question, _ in table(OWNED)] == table(OWNED)


def test_the_personas_name_is_a_courtesy():
    assert routed("Hey Pip, seven times eight, thanks Pip") == "math"


def test_a_skill_whose_match_fails_costs_no_other_its_question(caplog):
    assert routed("7x8", [Skill("broken", lambda request: {}[request]), *SKILLS]) == "math"
    assert [record.skill for record in caplog.records] == ["broken"]


def test_routing_takes_under_5_ms():
    questions = [*table(OPEN), *(question for question, _ in table(OWNED))]
    rank = int(0.95 * len(questions))
    assert any(sorted(costs)[rank] < 0.005 for costs in least_costs_s(questions, rounds=100))


@pytest.mark.parametrize("unit", HARD)
@pytest.mark.parametrize("lead", LEADS)
def test_routing_is_linear(unit, lead):
    pair = [(lead + unit * size)[:size] for size in (MAX_QUESTION // 4, MAX_QUESTION)]
    assert any(long < 8 * short + 0.003 for short, long in least_costs_s(pair, rounds=30))


FACTS = """
    what is how many the a of in to from and by point half third time day until next last
    march 31st easter 0 1 2 40 0.5 1/2 1/0 99999999999999999999 times minus ^ ( ) / - root
    percent cups grams feet degrees celsius flour john psalm jude chapter verse 3:16 roll dice
    sided number between spell letters weather tomorrow night paris ago years that again
"""
CHORES = """
    a an the my to for at in on every other and , half quarter past 0 1 2 13 31st 1/2 1/0 6:45 0:99
    99999999999999999999 minus hour minutes second years am pm noon midnight tonight tomorrow monday
    weekdays february timer alarm reminder list shopping milk all that off by called § % " * OR
"""


@pytest.mark.parametrize(
    ("words", "starts"),
    [
        (FACTS, "what is|how many|what day is|read|roll|convert 2|weather|"),
        (
            CHORES,
            "set a timer|set an alarm|remind me|add|cancel|remove|change my alarm to|snooze"
            "|remember that|where is|forget|tell|clear",
        ),
    ],
    ids=["facts", "chores"],
)
async def test_no_jumble_of_the_skills_words_raises(talk, caplog, words, starts):
    await talk.reply("Timer for 2 minutes | Alarm for 6:45 on weekdays | Add milk")
    words, starts, chance = words.split(), starts.split("|"), random.Random(4)
    for _ in range(3000):
        jumble = " ".join([chance.choice(starts), *chance.choices(words, k=chance.randint(1, 5))])
        answer = await talk.ask(jumble, commit=False)
        assert answer.text or answer.route == "llm"
        assert decode(encode(answer)).text == answer.text
        talk.history.clear()
    assert not caplog.records
