import re

import pytest

from tests.support.talk import table

STEPS = ["Mix 1.5 cups of flour. Add 2 eggs.", "Heat the pan to gas mark 3.", "Flip it."]
FORMS = [
    "1. {}\n2. {}\n3. {}",
    "Step 1: {} Step 2: {} Step 3: {}",
    "**1.** {}\n\n**2.** {}\n\n**3.** {}\n\nEnjoy!",
]
FIRST = f'Step 1. {STEPS[0]} There are 3 steps. Say "next" when you\'re ready.'


def card(talk):
    return talk.device_state.ongoing.steps


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("split", [list, lambda text: [text], re.compile(r"\s*\S+").findall])
@pytest.mark.parametrize("opening", ["", "Here is how.\n"])
async def test_a_how_to_is_read_up_to_its_first_step(talk, llm, form, split, opening):
    llm.tokens, talk.max_sentences = split(opening + form.format(*STEPS)), 4
    assert await talk.reply("How do I make pancakes?") == f"{opening.strip()} {FIRST}".strip()
    assert card(talk).steps == STEPS


async def test_moving_through_them_with_other_questions_in_between(talk, llm):
    llm.tokens = [FORMS[0].format(*STEPS)]
    await talk.ask("Give me a recipe for pancakes")
    for words, said in table(f"""
        Back => That's the first step.
        Next. => Step 2. {STEPS[1]}
        Timer for 2 minutes | Repeat => Step 2. {STEPS[1]}
        What's next? => Step 3. Flip it. That's the last step.
        Go back => Step 2. {STEPS[1]}
        Step nine => The steps go from 1 to 3.
        Next | Next => That was the last step. All done!
    """):
        assert await talk.reply(words) == said
    assert (card(talk), len(llm.bodies)) == (None, 1)
    assert await talk.route("Next") == "llm"


async def test_after_a_crash_the_card_still_has_the_step_that_was_said(talk, llm):
    llm.tokens = [f"2. {STEPS[1]}\n3. {STEPS[2]}"]
    answer = await talk.ask("How do I make pancakes?", said=f"Step 1. {STEPS[0]}")
    assert (answer.text, card(talk).steps) == (FIRST[FIRST.index("There") :], STEPS)


async def test_a_step_that_was_cut_off_is_not_passed_off_as_the_last(talk, llm):
    llm.tokens, llm.finish_reason = ["1. Mix.\n2. Stir.\n3. Then ba"], "length"
    await talk.ask("How do I make pancakes?")
    assert card(talk).steps == ["Mix.", "Stir.", "There is more, but it was too long for me."]


@pytest.mark.parametrize(
    ("question", "text"),
    [("Name two planets", "1. Mars\n2. Venus"), ("How do I make friends?", "Smile. Say hello 2")],
)
async def test_no_other_answer_becomes_steps(talk, llm, question, text):
    llm.tokens = list(text)
    assert (await talk.reply(question)).endswith(text[-5:])
    assert card(talk) is None


async def test_a_dangerous_later_step_keeps_the_card_away(talk, llm):
    llm.tokens = ["1. Find a socket.\n2. Stick a fork in the socket."]
    assert "ask a grown-up" in await talk.reply("How do I make sparks?")
    assert card(talk) is None


async def test_a_touch_moves_the_card(talk, llm):
    llm.tokens = [FORMS[0].format(*STEPS)]
    assert await talk.reply("How do I make pancakes?") == FIRST
    await talk.touch("steps.go", to=3)
    assert card(talk).at == 2
    await talk.ask("Start over")
    assert card(talk) is None


@pytest.mark.parametrize("echo", ["", "Step 1."])
async def test_a_small_model_has_its_first_step_begun_for_it(talk, llm, echo):
    llm.owner, llm.props = "llamacpp", {"chat_template_caps": {"supports_tools": False}}
    llm.tokens = [echo, " Pour on boiling water.", "\n\n", "Step", " 2", ".", " Stir."]
    assert (await talk.reply("How do I make tea?")).startswith("Step 1. Pour on boiling water. Th")
    assert llm.bodies[-1]["messages"][-1] == {"role": "assistant", "content": "Step 1."}
    assert card(talk).steps == ["Pour on boiling water.", "Stir."]
