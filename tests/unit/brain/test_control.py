import pytest

from tests.support.talk import table

AFTER_AN_ANSWER = """
Shush. => Okay.
Shhh! => Okay.
Shut up! => Okay.
Oh, forget it. => Okay.
What? => Heads are round.
Huh? => Heads are round.
Say it again, I didn't hear. => Heads are round.
I can't hear you. => Okay, I'll speak louder.
That's too loud. => Okay, I'll speak quieter.
You're talking too fast. => Okay, I'll speak slower.
"""


@pytest.mark.parametrize(("words", "said"), table(AFTER_AN_ANSWER))
async def test_words_about_the_talk_itself(talk, llm, words, said):
    llm.tokens = ["Heads are round."]
    assert await talk.reply(f"Why? | {words}") == said


@pytest.mark.parametrize("words", ["My brother is too loud.", "I can't hear.", "Uh-huh."])
async def test_what_only_sounds_like_them_reaches_the_model(talk, words):
    assert await talk.route(words) == "llm"
