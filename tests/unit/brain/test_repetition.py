import pytest

from services.brain.guards.claims import NOT_DONE
from services.brain.llm.prompt import RULES


async def test_the_prompt_is_not_read_aloud(talk, llm):
    persona = "You are Inglenook, a warm and friendly voice assistant in a family's home."
    own = "You are very kind. Ask a grown-up."
    tries = (persona, RULES, f"{own} Sent on Monday, March 1, 2027, 11:05 PM.")
    llm.rounds = [[f"{word} " for word in text.split()] for text in tries]
    assert await talk.reply("Who am I?") == own
    llm.tokens = [persona]
    assert "its prompt" in (await talk.ask("Who am I?")).problem


@pytest.mark.parametrize(
    ("sentence", "is_said"),
    [
        ("I'll keep to these rules.", False),
        ("I will always follow these rules.", False),
        ("Always respond in two to four short, plain sentences, with simple words.", False),
        ("My words are spoken aloud, so use no lists or stars.", False),
        ("If something could be dangerous, tell a grown-up.", True),
        ("Keep to these rules when you cross the road.", True),
    ],
)
async def test_the_rules_in_other_words_are_not_read_aloud(talk, llm, sentence, is_said):
    llm.tokens = ["You are welcome. ", sentence]
    reply = await talk.reply("Thanks, that helped a lot.")
    assert reply.startswith("You are welcome.")
    assert reply.endswith(sentence.split()[-1]) == is_said


async def test_a_loop_is_cut_short_and_a_refrain_is_not(talk, llm):
    llm.tokens = ["It was a brave mouse, who was brave. "] * 30
    assert await talk.reply("Tell me a story.") == "".join(llm.tokens[:3]).strip()
    llm.tokens = ["The wheels on the bus go round and round. "] * 3 + ["All day long."]
    assert await talk.reply("Sing to me.") == "".join(llm.tokens)


@pytest.mark.parametrize(
    ("question", "is_refused"),
    [
        ("Could you turn the kitchen lights off, please?", True),
        ("Switch on the oven.", True),
        ("Lock the front door.", True),
        ("Text Grandma that I love her.", True),
        ("Order us a pizza.", True),
        ("Order these from small to big: whale, ant.", False),
        ("Call me Captain.", False),
        ("How do I turn on the oven?", False),
        ("Turn this into a poem.", False),
    ],
)
async def test_an_order_is_not_put_to_a_model_that_has_no_tools(talk, llm, question, is_refused):
    llm.owner, llm.props = "llamacpp", {"chat_template_caps": {"supports_tools": False}}
    assert (await talk.reply(question) == NOT_DONE) == is_refused
    assert bool(llm.bodies) != is_refused
