import pytest

from common.messages.brain import Room
from services.brain.skills import timer
from tests.support.talk import table

LENGTHS = """
Set a timer for an hour and a half. => 5400
two and a half minute timer => 150
Timer for three quarters of an hour => 2700
timer for 1 1/2 hours => 5400
Set a timer for 1.5 hours => 5400
Timer for one hour and ten minutes. => 4200
Set a 12-minute timer => 720
Set a thirty second timer => 30
set a timer for an hour thirty => 5400
set a timer for a minute and a half for the eggs => 90
set a quarter hour timer => 900
half hour timer => 1800
set a timer for a couple of minutes => 120
Could you start a pasta timer, 11 minutes please => 660
set a second timer for 5 mins => 300
start a countdown from 1h30m => 5400
let me know in an hour and a quarter => 4500
put five minutes on the timer => 300
Said a timer for five minutes. => 300
"""
UNCLEAR = """
set a timer
set a timer for 10 minutes and a bit
set a timer for a few minutes
set a timer for 10 or 15 minutes
set a timer for 10-12 minutes
set a timer for 1:30
set a timer for 10 minutes, no, 15 minutes
set a timer for 5 minutes at 6
set two 5 minute timers
set a timer for 5 minutes and turn on the oven
set two timers, one for five minutes and one for ten
set a timer for 5 minutes and another one
set a timer for 5 minutes and a few seconds
"""


async def test_any_way_of_saying_a_length(talk):
    for words, seconds in table(LENGTHS):
        answer = await talk.ask(words, commit=False)
        assert (words, answer.action, answer.args["seconds"]) == (
            words,
            "timer.start",
            int(seconds),
        )
    assert talk.deadlines == []


@pytest.mark.parametrize("words", table(UNCLEAR))
async def test_with_words_left_over_it_asks_and_sets_no_part(talk, words):
    assert await talk.reply(words) == "How long should the timer be?"
    assert talk.deadlines == []
    assert await talk.reply("Twelve minutes.") == "Timer set for 12 minutes."


@pytest.mark.parametrize(
    "length", ["0 minutes", "minus 5 minutes", "a million years", "8 days", f"{10**30} hours"]
)
async def test_a_zero_or_absurd_length_is_refused(talk, length):
    answer = await talk.ask(f"Set a timer for {length}")
    assert (answer.route, answer.ok, talk.deadlines) == ("timer", False, [])


@pytest.mark.parametrize("which", ["The egg one.", "eggs", "the second one", "the last one"])
async def test_it_asks_which_and_never_starts_a_new_one(talk, which):
    await talk.reply("Set a rice timer for ten minutes | Set a timer for ten minutes for the eggs")
    question = await talk.reply("Cancel the ten minute timer")
    assert question == "Which one: the rice timer or the eggs timer?"
    assert len(talk.deadlines) == 2
    assert await talk.reply(which) == "Cancelled the eggs timer."
    assert [one.name for one in talk.deadlines] == ["rice"]


@pytest.mark.parametrize("between", ["Never mind", "What time is it?", None])
async def test_a_question_is_dropped_when_the_talk_moves_on(talk, between):
    await talk.reply("Timer for 5 minutes | Timer for 1 hour | Cancel the timer")
    await talk.ask(between) if between else talk.wait(minutes=3)
    assert await talk.route("The first one") == "llm"


async def test_a_name_keeps_its_possessive_and_a_bare_pause_is_understood(talk):
    await talk.ask("Set a timer called Sam's homework for 20 minutes")
    assert await talk.reply("Pause.") == "Paused the Sam's homework timer."
    assert "paused" in await talk.reply("How long is left on Sam's homework?")


async def test_a_length_picks_only_the_whole_of_one(talk):
    await talk.reply("Timer for 1 hour 5 minutes")
    assert await talk.reply("Cancel the 5 minute timer") == "I can't find that timer."


async def test_time_left_follows_pauses_and_changes(talk):
    await talk.ask("Set a rice timer for 10 minutes")
    talk.wait(seconds=30)
    for words, said in table("""
        How long is left on the rice? => The rice timer has 9 minutes and 30 seconds left.
        Is my timer still going? => The rice timer has 9 minutes and 30 seconds left.
        Add half a minute => Added 30 seconds. The rice timer has 10 minutes left.
        Take 4 minutes off the timer => Took off 4 minutes. The rice timer has 6 minutes left.
        Pause it => Paused the rice timer.
    """):
        assert await talk.reply(words) == said
    talk.wait(hours=2)
    assert [(one.due, one.left) for one in talk.deadlines] == [(None, 360)]
    assert not (await talk.ask("Take an hour off the timer")).ok
    await talk.ask("Resume the timer")
    assert [one.due for one in talk.deadlines] == [talk.now.timestamp() + 360]


async def test_the_timer_means_this_devices_and_a_room_picks_another(talk):
    talk.rooms = [Room(device="1", name="Kitchen", connected=True)]
    await talk.ask("Timer for 5 minutes")
    talk.device = "2"
    await talk.reply("Timer for 6 minutes | Timer for 7 minutes")
    assert await talk.reply("Pause the timer in the kitchen") == "Paused the 5 minute timer."
    talk.device = "1"
    assert await talk.reply("Cancel the timer") == "Cancelled the 5 minute timer."
    assert await talk.reply("Stop all of my timers") == "Cancelled 2 timers."


async def test_stop_ends_the_ring_and_leaves_the_others(talk):
    await talk.reply("Timer for 5 seconds | Timer for an hour")
    assert await talk.route("Stop") == "control"
    talk.wait(seconds=5)
    assert (await talk.ask("Stop.")).action == "timer.stop"
    assert [one.seconds for one in talk.deadlines] == [3600]


async def test_a_timer_outlives_the_brain_and_a_retry_sets_no_second(talk):
    await talk.ask("Timer for 5 minutes", key="a")
    due = talk.now.timestamp() + 300
    talk.wait(days=2)
    talk.restart()
    await talk.publisher.clean_up()
    assert (await talk.ask("Timer for 5 minutes", key="a")).text == "Timer set for 5 minutes."
    assert [(one.due, one.told) for one in talk.deadlines] == [(due, False)]


async def test_a_touch_is_done_once(talk):
    await talk.ask("Timer for 5 minutes")
    (before,) = talk.deadlines
    for _ in range(2):
        await talk.touch("timer.add", key="k", ids=[before.id], seconds=60)
    assert talk.deadlines[0].due == before.due + 60


async def test_if_the_write_fails_it_says_so(talk):
    (pages,) = talk.ledger.db.execute("PRAGMA page_count").fetchone()
    talk.ledger.db.execute(f"PRAGMA max_page_count = {pages}")
    answers = [await talk.ask("Timer for 5 minutes") for _ in range(30)]
    assert answers[-1].text.startswith("Sorry, I couldn't save that")
    assert len(talk.deadlines) == sum(answer.ok for answer in answers)


async def test_the_limit(talk, monkeypatch):
    monkeypatch.setattr(timer, "MAX_TIMERS", 2)
    assert "all that I can keep" in await talk.reply(" | ".join(["Timer for 5 minutes"] * 3))
    assert len(talk.deadlines) == 2


PASTA = "Set a pasta timer for 9 minutes"
AS_COOKS_SAY = f"""
Ten minutes for the pasta. => pasta 600
Give me 10 minutes on the fish fingers. => fish fingers 600
Time my teeth for 2 minutes. => teeth 120
Tell me when it's been 5 minutes. => 300
Are you able to set a ready meal timer for 5 minutes? => ready meal 300
{PASTA} | Add 2. | Start the timer over. => pasta 540
{PASTA} | Two more minutes on the pasta. => pasta 660
{PASTA} | What time is it? | Another minute for the pasta. => pasta 600
{PASTA} | 5 more minutes. | Add 2. => pasta 960
{PASTA} | No, I meant fifteen. | Actually, make it 20. => pasta 1200
{PASTA} | No, 90 seconds. => pasta 90
{PASTA} | Set another one for five. => pasta 540, 300
{PASTA} | And 4 minutes for the peas. => pasta 540, peas 240
{PASTA} | Timer for 1 minute | Actually, cancel that. => pasta 540
Timer for 1 minute | I don't need the timer anymore. | {PASTA} => pasta 540
Timer for 1 minute | Forget the timer. | {PASTA} => pasta 540
"""
NOT_FOR_THE_TIMER = f"""
Is the pasta done yet?
Two more minutes on the pasta.
No, I meant fifteen.
Ten minutes for the pasta is too long.
Two years on the job.
Give me a minute on the phone.
Who invented the stopwatch?
{PASTA} | How is the pasta made?
{PASTA} | Is the pasta done when it floats?
{PASTA} | Is the rice done yet?
{PASTA} | 5 more minutes on the iPad.
{PASTA} | Add 5 minutes | No, I meant 2.
Timer for an hour | Make it 45.
"""


@pytest.mark.parametrize(("words", "timers"), table(AS_COOKS_SAY))
async def test_timers_as_cooks_speak_of_them(talk, words, timers):
    await talk.reply(words)
    now = talk.now.timestamp()
    left = {f"{one.name} {one.due - now:.0f}".strip() for one in talk.deadlines}
    assert left == set(timers.split(", "))


@pytest.mark.parametrize("words", table(NOT_FOR_THE_TIMER))
async def test_what_only_sounds_like_a_timer_reaches_the_model(talk, words):
    assert await talk.reply(words) == "Hello there."


async def test_a_timer_is_asked_after_by_its_name_alone(talk):
    await talk.ask(PASTA)
    for words in table("""
        Is the pasta done yet?
        How's the pasta doing?
        How long has the pasta got?
        When will the pasta be ready?
        Is it nearly done?
        Is the timer on?
    """):
        assert await talk.reply(words) == "The pasta timer has 9 minutes left."


@pytest.mark.parametrize("words", ["Start a stopwatch.", "Time me!", "Time how long I can hop."])
async def test_it_says_that_it_has_no_stopwatch(talk, words):
    assert await talk.reply(words) == "I don't have a stopwatch, but I can set a timer."
