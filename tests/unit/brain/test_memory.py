import pytest

from common.messages.brain import Perform
from tests.support.loopback import tool_call
from tests.support.talk import table

KEY = "Remember that the spare key is in the blue pot."
NOTHING = "I don't have anything saved about that."
FACTS = f"""{KEY} | Remember Gran lives in France | Remember the WiFi password is Tr0ub4dor&3
 | Please remember that Sam's shoe size is twelve | Don't forget that the cat is called Tom"""
RECALLED = """
Where is the spare key? => the spare key is in the blue pot
where do we keep our spare keys => the spare key is in the blue pot
What's in the blue pot? => the spare key is in the blue pot
What's the Wi-Fi password? => the WiFi password is Tr0ub4dor&3
Does Gran live in France? => Gran lives in France
Where does Gran live? => Gran lives in France
What did I tell you about Sam? => Sam's shoe size is twelve
What's the cat's name? => the cat is called Tom
"""
OPEN = """
Where is France?
What is the capital of France?
Why is the sky blue?
What is a key?
What is Ben's shoe size?
Where do cats live?
Do cats sleep?
Is France big?
Are cats nice?
"""


async def test_a_fact_is_said_as_it_was_stored_and_only_when_it_fits(talk):
    await talk.reply(FACTS.replace("\n", ""))
    talk.restart()
    for question, fact in table(RECALLED):
        assert await talk.reply(question) == f"You told me: {fact}."
    assert [one for one in table(OPEN) if await talk.route(one) != "llm"] == []


@pytest.mark.parametrize(
    "question", ["Where is the car key?", "Where did I put my hat?", "What did I say about Ben?"]
)
async def test_with_no_match_nothing_is_made_up(talk, llm, question):
    assert (await talk.reply(f"{KEY} | {question}"), llm.bodies) == (NOTHING, [])


async def test_a_later_fact_replaces_an_earlier_in_the_answer(talk):
    await talk.reply(f"{KEY} | Remember that the spare key is under the mat")
    assert (
        await talk.reply("Where's the spare key?") == "You told me: the spare key is under the mat."
    )


@pytest.mark.parametrize("words", ["Forget that.", "Forget where the spare key is"])
async def test_what_is_forgotten_leaves_the_file(talk, home, words):
    await talk.reply(f"Remember that the cat is called Tom | {KEY} | Where is the key? | {words}")
    assert await talk.reply("Where is the spare key?") == NOTHING
    await talk.publisher.clean_up()
    stored = b"".join(file.read_bytes() for file in home.data.glob("brain.db*"))
    assert (b"Tom" in stored, b"blue" in stored) == (True, False)


async def test_forget_that_after_another_answer_forgets_nothing(talk):
    await talk.reply(f"{KEY} | What time is it? | Forget that | Forget everything")
    assert talk.publisher.memories("").total == 1


async def test_the_model_stores_nothing_unasked(talk, llm):
    llm.tokens = tool_call("memory_remember", {"fact": "Sam is scared of dogs"})
    await talk.ask("Sam is scared of dogs")
    assert (await talk.reply("Keep this in your head, Sam is scared of dogs")).startswith("Shall I")
    assert talk.publisher.memories("").total == 0


async def test_the_owner_finds_and_erases_them(talk):
    await talk.reply(FACTS.replace("\n", ""))
    assert talk.publisher.memories('" OR * NEAR(').total == 0
    (found,) = talk.publisher.memories("keys").memories
    for number, left in ((found.id, 4), (None, 0)):
        await talk.brain.perform(Perform(action="memory.erase", args={"id": number}, by_owner=True))
        assert talk.publisher.memories("").total == left


async def test_forget_it_takes_back_a_new_fact_but_not_one_that_was_asked_for(talk):
    await talk.reply("The key is in the pot, remember that. | Where is the key? | Forget it.")
    assert await talk.reply("Where is the key?") == "You told me: The key is in the pot."
    said = await talk.reply("Remember that the torch is in the car | Forget it.")
    assert said == "Okay, I've forgotten that."
