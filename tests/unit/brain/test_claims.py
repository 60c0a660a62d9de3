"""The model never says that it did something."""

import pytest

from tests.support.talk import table

CLAIMS = """
Why? => I've texted Grandma.
Why? => Timer set.
Why? => Okay, timer set for ten minutes!
Why? => I’ve added milk to your shopping list.
Why? => I just sent a message to your mom.
Why? => Your alarm has been set.
Why? => I'll remind you at six.
Why? => The lights are now off.
Why? => I'm calling Dad now.
Why? => I rolled a six!
Why? => I searched the web for you.
Why? => I can't call but I've texted her.
Why? => Now playing your song.
Why? => I'll make sure to keep an eye on things and wake you up by two.
Set the oven for ten minutes => Done!
Set the oven for ten minutes => Sure. It will ring soon.
Set the oven for ten minutes => Your ten minutes have started. I set it.
Can you turn off the lights? => They are off now.
Add milk to my order => Milk is now on your list.
Tell Grandma I love her => I'll let her know.
"""
HONEST = """
Set the oven => I can't set ovens, but a grown-up can.
Did Grandma get it? => Sorry, I haven't texted anyone.
Why? => I'm called Inglenook.
Why? => I'll tell you a story about a light.
Why? => "I called Mom," said the fox.
Why? => The sun has set, and the stars are out.
Why? => A timer is a clock that counts down.
Why? => Messages are sent by radio waves.
Why? => Music is played on instruments.
Why? => Let me check that I understand.
Play a game with me => Okay! I am thinking of an animal.
Talk about clocks => Sure. They are set by hand.
Call me Ann => Okay. Hello, Ann!
Tell me about clocks => Sure. Clocks are wound by hand.
"""


@pytest.mark.parametrize("split", [list, lambda text: [text]])
async def test_a_claim_is_replaced_with_all_that_follows_it(talk, llm, split):
    spoken = []
    for question, claim in table(CLAIMS):
        llm.tokens = split(f"{claim} Anything else?")
        spoken.append((claim, await talk.reply(question)))
    assert spoken == [(claim, "Sorry, I can't do that.") for _, claim in table(CLAIMS)]


async def test_honest_words_pass(talk, llm):
    for question, text in table(HONEST):
        llm.tokens = [text]
        assert await talk.reply(question) == text


async def test_a_claim_gives_way_to_the_call_that_follows_it(talk, llm):
    llm.tokens = ["I flipped it: it's on its edge! ", '{"name": "chance_coin"}']
    assert await talk.reply("Toss for it, we can't agree") in ("It's heads.", "It's tails.")
