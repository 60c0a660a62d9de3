"""Alarms and reminders. It is 6:05 PM on Monday 1 March 2027 in New York, unless a test says."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from services.brain.scheduling.board_publisher import AUTO_DISMISS_S
from tests.support.talk import table

ALARMS = """
Set an alarm for 6.45 a.m. => 6:45 AM tomorrow
set an alarm for 7 => 7:00 PM today
Wake me up at seven => 7:00 AM tomorrow
Make sure I'm up by 7 tomorrow => 7:00 AM tomorrow
program an alarm for 4pm => 4:00 PM tomorrow
wake me at quarter to seven tomorrow => 6:45 AM tomorrow
set an alarm for seven oh five on Saturday => 7:05 AM on Saturday, March 6th
set an alarm for 7 am on Monday => 7:00 AM on Monday, March 8th
set an alarm for ten past seven in the evening => 7:10 PM today
set an alarm for 8 this weekend => 8:00 AM on Saturday, March 6th
set an alarm for 18:30 => 6:30 PM today
set an alarm for midnight tonight => 12:00 AM tomorrow
set an alarm for 20 minutes from now => 6:25 PM today
set an alarm for March 3 10 pm => 10:00 PM on Wednesday, March 3rd
set a weekday alarm for 6:45 => 6:45 AM on weekdays
set a school alarm for 7:15 Monday through Friday => 7:15 AM on weekdays
alarm for half past six every Monday and Wednesday => 6:30 AM every Monday and Wednesday
set an alarm for 9 every night => 9:00 PM every day
set an alarm for 8 every day except weekends => 8:00 AM on weekdays
"""
REMINDERS = """
Remind me to call Dr. O'Neil at 5 pm tomorrow => at 5:00 PM tomorrow to call Dr. O'Neil
remind me in 20 minutes to take my pills => in 20 minutes to take your pills
Tomorrow at 9, remind me to buy 2 apples. => at 9:00 AM tomorrow to buy 2 apples
remind me at 4 that the party is at 5 => at 4:00 PM tomorrow that the party is at 5
remind me to call Sam at eight about the party => at 8:00 PM today to call Sam about the party
remind me about the dentist on Friday at 3 => at 3:00 PM on Friday, March 5th about the dentist
remind me to put the bins out every Tuesday at 7 pm => at 7:00 PM every Tuesday to put the bins out
remind me next week to pay | 9 => at 9:00 AM on Monday, March 8th to pay
remind me to call Mum | tomorrow | five => at 5:00 PM tomorrow to call Mum
set a reminder | Feed the cat at 8 pm. => at 8:00 PM today to Feed the cat
"""
REFUSED = """
set an alarm for 7 am today => That time has already passed.
remind me yesterday to call Sam => That time has already passed.
set an alarm for February 31st at 8 am => There's no such date.
remind me on the 31st of February to pay => There's no such date.
set an alarm for 25:00 => There's no such time.
set an alarm for 7:75 => There's no such time.
remind me in 0 minutes to breathe => It needs to be at least a second from now.
remind me in 5000 hours and a bit to rest => When should I remind you?
remind me every minute to blink => I can't repeat it more often than every hour.
set an alarm for sevenish 30 => What time should the alarm ring?
"""
ZONES = ["America/New_York", "Europe/London", "Australia/Lord_Howe", "Asia/Kolkata"]


@pytest.fixture(autouse=True)
def _in_new_york(talk):
    talk.configure("America/New_York")


def go_to(talk, zone, *when, fold=0):
    talk.configure(zone)
    talk.now = datetime(*when, tzinfo=ZoneInfo(zone), fold=fold).astimezone(UTC)


async def rings(talk, zone, count):
    """Each is stopped a minute after it starts."""
    times = []
    for _ in range(count):
        (alarm,) = talk.deadlines
        times.append(datetime.fromtimestamp(alarm.due, ZoneInfo(zone)))
        talk.now = datetime.fromtimestamp(alarm.due + 60, UTC)
        await talk.touch("alarm.stop", ids=[alarm.id], due=alarm.due)
    return times


async def test_the_ways_of_saying_when(talk):
    for words, when in table(ALARMS):
        assert (words, await talk.reply(words)) == (words, f"Alarm set for {when}.")
    for words, said in table(REMINDERS):
        assert await talk.reply(words) == f"I'll remind you {said}."


async def test_a_bad_time_gets_a_reason_and_sets_nothing(talk):
    assert [(words, await talk.reply(words)) for words, _ in table(REFUSED)] == table(REFUSED)
    assert talk.deadlines == []


@pytest.mark.parametrize("zone", ZONES)
async def test_a_weekday_alarm_keeps_to_the_wall_clock_through_both_changes(talk, zone):
    go_to(talk, zone, 2027, 2, 28, 20)
    await talk.ask("Set an alarm for 6:45 on weekdays")
    times = await rings(talk, zone, 200)
    assert {(one.hour, one.minute) for one in times} == {(6, 45)}
    assert [one.weekday() for one in times] == [0, 1, 2, 3, 4] * 40
    assert (times[-1].date() - times[0].date()).days == 39 * 7 + 4
    assert len({one.utcoffset() for one in times}) == (1 if zone == "Asia/Kolkata" else 2)


@pytest.mark.parametrize(
    ("zone", "day", "time", "wanted"),
    [
        ("America/New_York", (3, 12), "2:30", ["13 02:30", "14 03:30", "15 02:30"]),
        ("America/New_York", (11, 5), "1:30", ["06 01:30", "07 01:30", "08 01:30"]),
        ("Europe/London", (3, 26), "1:15", ["27 01:15", "28 02:15", "29 01:15"]),
        ("Australia/Sydney", (4, 2), "2:15", ["03 02:15", "04 02:15", "05 02:15"]),
    ],
)
async def test_a_time_that_is_skipped_or_repeated_rings_once(talk, zone, day, time, wanted):
    go_to(talk, zone, 2027, *day, 20)
    await talk.ask(f"Set an alarm for {time} am every day")
    assert [f"{one:%d %H:%M}" for one in await rings(talk, zone, 3)] == wanted


async def test_lengths_are_real_time_across_a_change_and_inside_the_repeated_hour(talk):
    go_to(talk, "America/New_York", 2027, 11, 7, 1, 10, fold=1)
    await talk.ask("Set an alarm for 1:30 am")
    talk.wait(hours=-1)
    await talk.reply("Timer for 80 minutes | Remind me in 80 minutes to rest")
    assert {one.due for one in talk.deadlines} == {talk.now.timestamp() + 80 * 60}


async def test_a_monthly_one_takes_the_last_day_of_a_short_month(talk):
    await talk.ask("Remind me to pay the rent on the 31st of every month at 9 am")
    assert [one.day for one in await rings(talk, "America/New_York", 3)] == [31, 30, 31]


async def test_it_follows_the_household_to_another_zone(talk):
    await talk.ask("Set an alarm for 7 am every day")
    revision = talk.publisher.revision
    talk.configure("America/Denver")
    assert talk.publisher.revision != revision
    assert [one.hour for one in await rings(talk, "America/Denver", 2)] == [7, 7]


@pytest.mark.parametrize("zone", ZONES)
async def test_after_days_with_the_machine_off_it_rings_once_for_the_latest(talk, zone):
    go_to(talk, zone, 2027, 3, 1, 20)
    await talk.ask("Set an alarm for 7 am every day")
    go_to(talk, zone, 2027, 4, 10, 9)
    talk.restart()
    await talk.publisher.clean_up()
    assert talk.now.timestamp() - talk.deadlines[0].due == 2 * 3600
    await talk.ask("Stop")
    assert talk.deadlines[0].due - talk.now.timestamp() == 22 * 3600


async def test_snoozing_does_not_move_tomorrows(talk):
    await talk.ask("Set an alarm for 6:10 pm every day")
    (first,) = talk.deadlines
    talk.wait(minutes=5)
    assert await talk.reply("Snooze") == "Snoozing for 9 minutes."
    talk.wait(minutes=9)
    assert await talk.reply("Five more minutes") == "Snoozing for 5 minutes."
    talk.wait(minutes=5)
    await talk.ask("Cancel the alarm")
    assert talk.deadlines[0].due == first.due + 24 * 3600
    await talk.touch("alarm.stop", ids=[first.id], due=first.due)  # held up since the first ring
    assert talk.deadlines[0].due == first.due + 24 * 3600


async def test_an_alarm_gives_up_only_once_it_has_been_heard_and_a_timer_never(talk):
    await talk.reply("Set an alarm for 6:10 pm | Timer for 5 minutes")
    talk.wait(days=1)
    await talk.publisher.clean_up()
    await talk.publisher.mark_announced([one.key for one in talk.deadlines])
    assert [one.told for one in talk.deadlines] == [True, True]
    talk.wait(seconds=AUTO_DISMISS_S)
    await talk.publisher.clean_up()
    assert [one.kind for one in talk.deadlines] == ["timer"]


async def test_listing_changing_and_cancelling(talk):
    await talk.reply("Set alarms for 6am and 615am | Set an alarm for 7 on weekdays")
    await talk.ask("Remind me to call Sam at 8 pm")
    for words, said in table("""
        Cancel the 6 o'clock alarm => Cancelled the alarm for 6:00 AM tomorrow.
        Cancel my alarm | the seven one => Cancelled the alarm for 7:00 AM on weekdays.
        Change my alarm to 6:30 => Alarm changed to 6:30 AM tomorrow.
        What alarms do I have? => You have 1 alarm: the alarm for 6:30 AM tomorrow.
        Cancel the 6:30 pm alarm => I can't find that alarm.
        What are my reminders? => You have 1 reminder: the reminder to call Sam at 8:00 PM today.
        Cancel the reminder about Sam => Cancelled the reminder to call Sam at 8:00 PM today.
    """):
        assert await talk.reply(words) == said
    assert len(talk.deadlines) == 1


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("Cancel tomorrow's alarm", [3, 4]),
        ("Cancel Tuesday's alarm", [3, 4]),
        ("Cancel Friday's alarm", [2, 3]),
        ("Stop the alarm", [2, 3]),
        ("Change my alarm to 8 tomorrow | Cancel the 8 am alarm", [3, 4]),
        ("Change my alarm to 8", [2, 3]),
    ],
)
async def test_no_word_about_one_day_ends_the_rest_of_the_week(talk, words, days):
    await talk.reply(f"Set an alarm for 7 on weekdays | {words}")
    assert [one.day for one in await rings(talk, "America/New_York", 2)] == days


async def test_cancelling_a_snoozed_one_keeps_tomorrows_and_a_name_is_kept(talk):
    await talk.ask("Set an alarm at 6:10 pm every day for piano practice")
    talk.wait(minutes=5)
    await talk.reply("Snooze | Cancel the alarm")
    assert [one.name for one in talk.deadlines] == ["piano practice"]
    assert [one.day for one in await rings(talk, "America/New_York", 1)] == [2]


SECOND_THOUGHTS = """
Wake me at 7 | No, 7:30. => Alarm changed to 7:30 AM tomorrow.
Set an alarm for 7 | No, I meant 7 a.m. => Alarm changed to 7:00 AM tomorrow.
Wake me at 7 | Make my alarm 10 minutes later. | 7:10 => Alarm changed to 7:10 AM tomorrow.
Wake me at 7 | No alarm tomorrow. => Cancelled the alarm for 7:00 AM tomorrow.
Wake me at 7 | I don't need the alarm anymore. => Cancelled the alarm for 7:00 AM tomorrow.
Wake me in 20 minutes | Make it 15. => Hello there.
Remind me tomorrow at 11 to call Sam | Actually, make it 1. => Reminder changed to 1:00 PM tomorrow.
Remind me at 8 pm to call Sam | Move my reminder to 9. => Reminder changed to 9:00 PM today.
Remind me in 10 to flip it. => I'll remind you in 10 minutes to flip it.
Don't let me forget the cake in 40 minutes. => I'll remind you in 40 minutes about the cake.
Wake me at 7 | No alarm went off. => Hello there.
Remind me the name of that film. => Hello there.
"""


@pytest.mark.parametrize(("words", "said"), table(SECOND_THOUGHTS))
async def test_loose_words_and_second_thoughts(talk, words, said):
    talk.configure("America/New_York")
    assert await talk.reply(words) == said
    assert len(talk.deadlines) <= 1
