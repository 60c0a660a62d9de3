import csv
import io

import pytest

from common.bus.requester import RequestFailed
from common.household.list_export import as_csv, as_text
from services.brain.scheduling.board_publisher import MAX_BOARD_ITEMS
from services.brain.skills import lists
from tests.support.loopback import tool_call
from tests.support.talk import table

ADDED = """
Add milk, eggs and macaroni and cheese to the shopping list. => shopping => milk|eggs|macaroni and cheese
add mac and cheese and half and half => shopping => mac and cheese|half and half
add salt and pepper, tea, and Ben & Jerry’s to my grocery list => shopping => salt and pepper|tea|Ben & Jerry's
Add milk eggs bread to shopping list => shopping => milk|eggs|bread
add 2 and a half pounds of apples and 1,000 nails => shopping => 2 and a half pounds of apples|1,000 nails
Um, could you put some apple juice on the list, please? => shopping => apple juice
At jam to the shopping list. => shopping => jam
We're out of jam, so add it to the list => shopping => jam
add call Mum and Dad to my to-do list => to-do => call Mum and Dad
On my to do list, add wash the car and mow the lawn => to-do => wash the car|mow the lawn
add turn the oven off to my to-do list => to-do => turn the oven off
put take out the trash on my chores list => chores => take out the trash
add tea and milk, no, wait, oat milk and jam to the list => shopping => tea|oat milk|jam
add tea and milk | Replace the milk with oat milk on the list => shopping => tea|oat milk
Make a packing list | socks and a sun hat | add towel => packing => socks|a sun hat|towel
add '; DROP TABLE items to the 100% list | add crème fraîche to my party list => party => crème fraîche
"""  # noqa: E501


@pytest.mark.parametrize(("words", "name", "things"), table(ADDED))
async def test_several_things_in_one_breath(talk, words, name, things):
    await talk.reply(words)
    assert talk.items(name) == things.split("|")


async def test_a_week_of_the_shopping_list(talk):
    for words, said in table("""
        What's on my shopping list? => There's nothing on the shopping list.
        Add eggs and berries => Added eggs and berries to the shopping list.
        Add an egg and tea => Added tea to the shopping list. It already has an egg.
        Is tea on the list? => Yes, the shopping list has tea.
        Tick off the berry => Ticked off berries.
        Untick the berries | I bought the berries => Ticked off berries.
        Untick berries | Mark the berries as done => Ticked off berries.
        Remove caviar => I can't find caviar on the shopping list.
        Read the list => The shopping list has 2 things: eggs and tea.
        Take tea and caviar off the list => I can't find caviar on the shopping list.
        Remove tea => Took tea off the shopping list.
        Undo => On the shopping list, I put back tea.
        Undo that => On the shopping list, I put back berries.
    """):
        assert await talk.reply(words) == said
    assert talk.items() == ["eggs", "berries", "tea"]


@pytest.mark.parametrize(
    "words", ["I got the jam", "Take the jam off", "We don't need jam anymore"]
)
async def test_what_may_be_only_news_changes_a_list_that_has_the_thing(talk, words):
    await talk.ask("Add tea")
    assert await talk.route(words) == "llm"
    await talk.reply(f"Add jam | {words}")
    assert talk.items() == ["tea"]


async def test_a_part_of_a_name_that_fits_two_things_is_asked_about(talk):
    await talk.ask("Add oat milk and whole milk")
    assert await talk.reply("Remove milk from the list") == "Which one: oat milk or whole milk?"
    await talk.ask("The oat one")
    assert talk.items() == ["whole milk"]


@pytest.mark.parametrize("answer", ["No", "Never mind | Yes", "What time is it? | Yes"])
async def test_a_list_is_cleared_only_by_a_yes_to_that_very_question(talk, answer):
    await talk.reply(f"Add tea and jam | Clear the shopping list | {answer}")
    assert talk.items() == ["tea", "jam"]
    await talk.reply("Delete everything from my shopping list | Yes, please.")
    assert talk.items() == []
    talk.restart()
    await talk.ask("Undo")
    assert talk.items() == ["tea", "jam"]


@pytest.mark.parametrize(
    "words", ["Clear the list except the tea", "Clear my list but keep the tea"]
)
async def test_an_exception_is_not_passed_over(talk, words):
    await talk.ask("Add tea and jam")
    assert await talk.route(words) == "llm"


async def test_undo_after_something_else_leaves_the_lists_alone(talk):
    await talk.reply("Add tea | Timer for 5 minutes")
    assert await talk.route("Undo") == "llm"


async def test_what_can_no_longer_be_undone_leaves_the_file(talk):
    await talk.reply("Add caviar | Remove caviar")
    for number in range(20):
        await talk.ask(f"Add jam {number}")
    assert talk.ledger.db.execute("SELECT count(*) FROM items").fetchone() == (20,)


async def test_the_model_adds_by_the_same_action_and_cannot_say_yes_for_anyone(talk, llm):
    llm.rounds = [tool_call("list_add", {"items": ["butter"], "list": "Groceries"})]
    assert (
        await talk.reply("The butter dish is empty | Yes") == "Added butter to the shopping list."
    )
    llm.rounds = [tool_call("list_clear", {"confirmed": True}), tool_call("list_clear", {})]
    assert (await talk.reply("Get rid of it all")).endswith("Shall I clear it?")
    assert talk.items() == ["butter"]


async def test_an_interrupted_confirmation_leaves_one_butter(talk):
    answers = [await talk.ask("Add butter", key="a") for _ in range(2)]
    assert {one.text for one in answers} == {"Added butter to the shopping list."}
    assert talk.items() == ["butter"]


async def test_a_touch_may_name_only_what_is_offered(talk):
    for action, args in (("memory.erase", {"id": None}), ("list.tick", {"ids": "x"}), ("x", {})):
        with pytest.raises(RequestFailed, match=r"The (actions|arguments) are"):
            await talk.touch(action, **args)
    assert not (await talk.touch("list.tick", ids=[99])).ok


async def test_a_long_list_is_cut_short_aloud_and_on_the_board_but_not_in_an_export(
    talk, monkeypatch
):
    count = MAX_BOARD_ITEMS + 1
    await talk.touch("list.add", items=[f"thing {number}" for number in range(count)])
    assert (await talk.reply("Read my shopping list")).endswith(f"and {count - 25} more.")
    assert [(one.total, one.items) for one in talk.publisher.board().lists] == [(count, [])]
    assert len(talk.items()) == count
    monkeypatch.setattr(lists, "MAX_ITEMS", count + 1)
    assert "full" in await talk.reply("Add tea and jam")
    assert "too long" in await talk.reply(f"Add {'very ' * 50}long tea")
    assert len(talk.items()) == count


async def test_in_an_export_a_cell_stays_text(talk):
    guarded = ["=1+2", "+cmd", "-2 eggs", "@x", "007", "1/2", "March 3", "TRUE", "'tis"]
    plain = ['"big", ripe figs', "2 eggs", "mayonnaise", "crème"]
    await talk.touch("list.add", items=guarded + plain, list="=x")
    kept = talk.publisher.lists("").lists
    rows = list(csv.reader(io.StringIO(as_csv(kept).encode().decode("utf-8-sig"))))
    assert rows[0] == ["list", "item", "ticked"]
    assert [row[1] for row in rows[1:]] == [f"'{text}" for text in guarded] + plain
    assert {row[0] for row in rows[1:]} == {"'=x"}
    assert as_text(kept).startswith("=x\n[ ] =1+2\n")


async def test_asking_which_thing_keeps_the_others_in_their_order(talk):
    others = "figs, jam, ham, rice, tea, salt, soap"
    await talk.ask(f"Add oat milk, whole milk, {others} to the shopping list")
    answer = await talk.reply(f"Take milk, {others} off the shopping list | The oat one")
    assert answer == f"Took {others} and oat milk off the shopping list."


NEEDS = """
We're out of flour. => flour
We've run out of butter. => butter
We're running low on olive oil. => olive oil
We need eggs, milk and dog food. => eggs, milk, dog food
I need to buy birthday candles. => birthday candles
There's no milk left. => milk
Read my to-do list | We need more eggs. => eggs
Add milk | Oh and bread. | And some apples too. => milk, bread, apples
Add milk and apples | Actually we don't need apples. => milk
Add tea | Add milk | No, I meant oat milk. => tea, oat milk
Add tea | Add milk | Scratch that. => tea
"""
NO_NEEDS = """
I need help.
I need juice.
We need to talk.
We're out of time.
We need to wash the apples.
We need less sugar.
We're out of ideas for cake.
And bread.
We need the eggs.
Buy me chocolate.
Add milk | And cats eat fish.
Add milk | And then he fell over.
Add milk | And do cats like fish?
Add milk and tea | Remove milk | And tea.
Add milk | Add milk | No, I meant oat milk.
Add help Sam to my to-do list | I don't need help.
"""


@pytest.mark.parametrize(("words", "things"), table(NEEDS))
async def test_a_need_and_going_on_after_an_add(talk, words, things):
    await talk.reply(words)
    assert talk.items() == things.split(", ")


@pytest.mark.parametrize("words", table(NO_NEEDS))
async def test_what_only_sounds_like_shopping_reaches_the_model(talk, words):
    *before, last = words.split(" | ")
    for earlier in before:
        await talk.ask(earlier)
    assert await talk.route(last) == "llm"


async def test_the_list_that_was_just_spoken_of_need_not_be_named(talk):
    said = await talk.reply("Add milk | What have I got so far?")
    assert said == "The shopping list has 1 thing: milk."
    assert await talk.reply("Do we need milk?") == "Yes, the shopping list has milk."


@pytest.mark.parametrize("words", ["Forget it.", "Huh?", "Shush!"])
async def test_a_word_about_the_talk_is_no_answer_to_a_question(talk, words):
    await talk.ask("Add something to the shopping list")
    assert (await talk.ask(words)).route == "control"
