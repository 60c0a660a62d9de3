"""Spelling, chance and control."""

import re

import pytest

from common.messages.brain import Delivery, Exchange
from tests.support.talk import table

REPLIES = """
Say that again. => I haven't said anything yet.
How do you spell cat? => Cat is spelled: C, A, T.
Spell 40, please. => Forty is spelled: F, O, R, T, Y.
Can you spell please? => Please is spelled: P, L, E, A, S, E.
How is don’t spelled? => Don't is spelled: D, O, N, apostrophe, T.
How do you spell that? | Café. => Café is spelled: C, A, F, E.
Spell the word that. | And dog? => Dog is spelled: D, O, G.
How many R's are in strawberry? => In strawberry, the letter R comes 3 times.
How many letters in banana? => Banana has 6 letters.
How do you write cat? => Cat is spelled: C, A, T.
How'd you spell cat? => Cat is spelled: C, A, T.
Is cat spelled with a K? => Cat is spelled: C, A, T.
Spell sea as in the deep blue sea. => Sea is spelled: S, E, A.
What letter does zebra start with? => Zebra starts with the letter Z.
Does knife begin with an N? => Knife starts with the letter K.
What's the last letter in lamb? => Lamb ends with the letter B.
What letter comes after P? => After the letter P comes the letter Q.
What comes before A? => No letter comes before the letter A.
Roll 100 dice. => I can throw from 1 to 20 dice at a time.
Roll a one-sided die. => A die needs at least 2 sides.
Why? | Repeat that. | Repeat that. => Hello there.
Stop! => Okay.
"""


async def test_replies(talk):
    assert [(asked, await talk.reply(asked)) for asked, _ in table(REPLIES)] == table(REPLIES)


@pytest.mark.parametrize(
    ("question", "outcomes"),
    [
        ("Flip a coin, I call heads.", {"heads", "tails"}),
        ("Pick one, pizza or pasta.", {"pizza", "pasta"}),
        ("Choose between Sam, Jo and Ella.", {"Sam", "Jo", "Ella"}),
        ("Who goes first, me or Ella?", {"you", "Ella"}),
        ("Tea or juice? You choose.", {"Tea", "juice"}),
        ("Choose between 1 and 3.", set("123")),
        ("Rock, paper, scissors!", {"rock", "paper", "scissors"}),
        ("Roll a die.", set("123456")),
        ("Roll a three-sided dice.", set("123")),
        ("Pick a number between two and minus one.", {"-1", "0", "1", "2"}),
    ],
)
async def test_every_outcome_comes_and_no_other(talk, question, outcomes):
    replies = [(await talk.ask(question, commit=False)).text for _ in range(150)]
    assert {reply.split()[-1].rstrip(".") for reply in replies} == outcomes


async def test_several_dice_are_added_and_can_be_rolled_again(talk):
    for question in ("Roll 3d20", "Again!"):
        answer = await talk.ask(question)
        *rolls, total = map(int, re.findall(r"\d+", answer.text))
        assert (answer.args, len(rolls), sum(rolls)) == ({"count": 3, "sides": 20}, 3, total)


@pytest.mark.parametrize(("heard", "count"), [("Roll to dice.", 2), ("Flip for coins.", 4)])
async def test_a_count_may_be_written_as_a_word_that_sounds_like_it(talk, heard, count):
    assert (await talk.ask(heard)).args["count"] == count


async def test_repeat_gives_the_whole_of_an_answer_that_was_cut_short(talk):
    whole = await talk.reply("Psalm 117")
    talk.history[-1] = Exchange(question="Psalm 117", answer="Psalm 117:1-2. O praise")
    assert await talk.reply("Repeat that.") == whole


async def test_start_over_asks_the_gateway_to_forget(talk):
    answer = await talk.ask("Let's start over.")
    assert [effect.kind for effect in answer.effects] == ["forget"]


async def test_pace_and_volume_move_until_their_limits(talk):
    assert (
        await talk.reply("Slower. | Louder! | A bit louder, please.") == "Okay, I'll speak louder."
    )
    assert await talk.reply("Speak up.") == "That's as loud as I can go."
    assert talk.delivery == Delivery(pace=-1, volume=2)


async def test_what_it_can_do_follows_what_is_on(talk, outside):
    offline = await talk.reply("What can you do?")
    talk.go_online(outside)
    online = await talk.reply("What can you do?")
    found = [(word in offline, word in online) for word in ("sums", "weather", "search")]
    assert found == [(True, True), (False, True), (False, True)]
