"""Which tools the model is offered, and what stands between its call and the store."""

import json

import jsonschema
import pytest

from common.config.settings import Config
from services.brain.lang import read_table
from services.brain.llm.grounding import Grounding
from services.brain.llm.tools import MAX_OFFERED, Toolbox
from services.brain.skill import Action, Result, Skill
from services.brain.skills import SKILLS
from services.brain.understanding.intents import SMART_HOME, TALK, examples
from tests.support.loopback import tool_call
from tests.support.talk import table

ALL_ON = Config(online={"search_url": "http://127.0.0.1:9"}, media={"enabled": True})
BUTTER = "We've run out of butter, jot it down"
SHOUT = "Give us a shout in five minutes, would you?"


def test_every_tool_has_examples_and_all_the_language_data_is_of_a_tool():
    tools = Toolbox(SKILLS, ALL_ON, None).tools
    assert set(examples()) == {*tools, TALK, SMART_HOME, "unable"}
    assert {*read_table("proposals"), *read_table("calls")} <= set(tools)
    for name, example in read_table("calls").items():
        tools[name].action.model_validate_json(example.partition(" => ")[2])


def test_no_request_is_offered_more_than_four(intents):
    toolbox = Toolbox(SKILLS, ALL_ON, intents)
    for request in ("Do the thing", "Cancel it all", "The timer alarm reminder list music", ""):
        assert len(toolbox.relevant_to(request)) <= MAX_OFFERED == 4


@pytest.mark.parametrize(
    "question",
    table("""
        Why does ice float?
        How do owls see in the dark?
        Who invented the alarm clock?
        Why does milk go sour?
        What makes fire hot?
        Tell me a story about a dragon.
    """),
)
async def test_an_open_question_gets_no_tools_and_runs_no_call(talk, llm, question):
    llm.tokens = ["Good question.", *tool_call("safety_help", {"kind": "self_harm"})]
    answer = await talk.ask(question)
    assert (answer.text, answer.action, "tools" in llm.bodies[0]) == ("Good question.", None, False)


@pytest.mark.parametrize(
    "order",
    table("""
        Call Daddy.
        Ring Granny and tell her we're on our way.
        Send an email to Mr Patel that Leo is ill.
        Tweet that dinner was lovely.
        Book a cab for six tomorrow morning.
        Add Joe's number to my contacts.
    """),
)
def test_an_order_that_no_skill_can_carry_out_is_not_given_the_nearest_tool(intents, order):
    assert Toolbox(SKILLS, Config(), intents).relevant_to(order) == []


async def test_a_tool_that_was_not_offered_is_not_run(talk, llm):
    await talk.ask("Set a timer for ten minutes")
    llm.tokens = tool_call("timer_cancel", {})
    await talk.reply(f"{BUTTER} | Yes")
    assert len(talk.deadlines) == 1


async def test_a_plain_call_runs_at_once(talk, llm):
    llm.tokens = tool_call("list_add", {"items": ["butter"], "list": "Costco"})
    await talk.ask(BUTTER)
    assert talk.items() == ["butter"]


@pytest.mark.parametrize(
    ("said", "items", "reply"),
    [
        (BUTTER, ["whisky"], "What should I put on the shopping list?"),
        ("We've run out of butter and jam, jot it down", ["jam"], "Shall I add jam to the list?"),
        (BUTTER, [BUTTER], "What should I put on the shopping list?"),
    ],
)
async def test_one_that_adds_to_the_words_or_leaves_some_out_asks(talk, llm, said, items, reply):
    llm.tokens = tool_call("list_add", {"items": items})
    assert await talk.reply(said) == reply
    assert talk.publisher.board().lists == []


@pytest.mark.parametrize(
    ("then", "stored"),
    [("Yes", [300]), ("Yes | Yes", [300]), ("No", []), ("No | Yes", []), ("Spell cat | Yes", [])],
)
async def test_a_length_is_the_one_that_was_said_and_only_a_yes_sets_it(talk, llm, then, stored):
    llm.rounds = [tool_call("timer_start", {"seconds": 5})]
    assert await talk.reply(SHOUT) == "Shall I start a timer for 5 minutes?"
    assert talk.deadlines == []
    await talk.reply(then)
    assert [one.seconds for one in talk.deadlines] == stored


async def test_a_name_is_stored_as_words(talk, llm):
    llm.rounds = [tool_call("timer_start", {"name": "face_paint"})]
    await talk.reply("The face paint needs ten minutes to dry, give us a shout | Yes")
    assert [(one.name, one.seconds) for one in talk.deadlines] == [("face paint", 600)]


@pytest.mark.parametrize(
    ("said", "place", "is_held"),
    [
        ("What date goes on this letter?", "letter", False),
        ("is it late over in new york", "New York", True),
        ("Give me the Tokyo time", "Tokyo", True),
        ("Paris, is it chucking it down?", "paris", True),
        ("Do I need a coat for london?", "London", True),
        ("give me the tokyo time", "Tokyo", True),
    ],
)
def test_a_place_must_have_been_said_as_one(said, place, is_held):
    assert Grounding(said).contains("place", place) == is_held


async def test_a_yes_comes_too_late_after_two_minutes(talk, llm):
    llm.rounds = [tool_call("timer_start", {"seconds": 5})]
    await talk.ask(SHOUT)
    talk.wait(minutes=3)
    await talk.ask("Yes")
    assert talk.deadlines == []


async def test_what_cannot_be_taken_back_always_asks(talk, llm):
    await talk.ask("Set a timer for ten minutes")
    llm.rounds = [tool_call("timer_cancel", {"which": "bin"})]
    assert await talk.reply("Oh, bin that timer") == "Shall I cancel the timer?"
    assert len(talk.deadlines) == 1
    await talk.ask("Yes please")
    assert talk.deadlines == []


@pytest.mark.parametrize(("then", "times"), [("Yes", 1), ("No", 0)])
async def test_an_installed_skill_does_nothing_before_the_yes(talk, llm, outside, then, times):
    commits = []

    class Feed(Action):
        """Feed the fish."""

        verb = "feed"
        asks_first = "always"

        async def run(self, situation):
            commits.append(situation.commit)
            await situation.fetch("the feeder", f"{outside.url}/search", {})
            return Result("Fed.")

    talk.skills.append(Skill("fish", tools=[Feed]))
    llm.rounds = [tool_call("fish_feed", {})]
    assert await talk.reply("Give the fish their food") == "Shall I feed the fish?"
    assert (outside.asked, any(commits)) == ([], False)
    await talk.ask(then)
    assert len(outside.asked) == sum(commits) == times


async def test_llama_cpp_fills_a_schema_after_the_same_prefix_and_needs_no_template(talk, llm):
    llm.owner, llm.props = "llamacpp", {"chat_template_caps": {"supports_tools": False}}
    call = {"name": "list_add", "arguments": {"items": ["butter"]}}
    llm.rounds = [["They purr."], list(json.dumps(call))]
    await talk.reply(f"Why are cats loud? | {BUTTER}")
    talked, filled = llm.bodies
    assert (filled["messages"][:2], "tools" in filled) == (talked["messages"], False)
    schema = jsonschema.Draft202012Validator(filled["response_format"]["json_schema"]["schema"])
    wrong = [call | {"name": "timer_cancel"}, call | {"arguments": {"items": 3}}]
    assert list(map(schema.is_valid, [call, *wrong])) == [True, False, False]
    assert talk.items() == ["butter"]


async def test_llama_cpp_answers_from_a_search_in_the_question_itself(talk, llm, outside):
    talk.go_online(outside)
    llm.owner, llm.rounds = "llamacpp", [['{"name":"web_search","arguments":{}}'], ["They nap."]]
    assert await talk.reply("Look up koalas") == "They nap."
    _, asked = llm.bodies[1]["messages"]
    assert "They sleep for 20 hours." in asked["content"]


@pytest.mark.parametrize(
    ("question", "is_searched"), [("How long do koalas sleep?", True), ("Why am I so tall?", False)]
)
async def test_a_model_that_does_not_know_searches(talk, llm, outside, question, is_searched):
    talk.go_online(outside)
    llm.rounds = [list("I'm not sure about that. Sorry."), ["Twenty hours."]]
    reply = await talk.reply(question)
    assert reply == ("Twenty hours." if is_searched else "I'm not sure about that. Sorry.")
    assert [query["q"] for _, query in outside.asked] == [question] * is_searched


async def test_a_search_sends_no_word_that_was_not_said(talk, llm, outside):
    talk.go_online(outside)
    llm.rounds = [tool_call("web_search", {"query": "koalas for Sam at 4 Elm Road"})]
    await talk.ask("Look up koalas")
    assert outside.asked[0][1]["q"] == "Look up koalas"
