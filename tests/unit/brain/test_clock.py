"""It is 11:05 PM UTC on Monday 1 March 2027."""

import pytest

from tests.support.talk import table

REPLIES = """
What time is it? => It's 11:05 PM.
Um, what’s the time, please? => It's 11:05 PM.
COULD YOU TELL ME WHAT TIME IT IS => It's 11:05 PM.
What is today's date? => It's Monday, March 1st, 2027.
Please let me know the date of today. => It's Monday, March 1st, 2027.
What year is it? => It's Monday, March 1st, 2027.
Which day of the week is it? => It's Monday, March 1st.
Is it Friday today? => It's Monday, March 1st.
What's the date and time? => It's 11:05 PM on Monday, March 1st.
What time will it be in two hours? => It will be 1:05 AM on Tuesday.
What time is it in the Philippines? => It's 7:05 AM on Tuesday in the Philippines.
What time is it in Portland, Maine? => It's 6:05 PM in Portland, Maine.
What time is it in Portland? => It's 3:05 PM in Portland, Oregon.
In Sao Paulo, what time is it? => It's 8:05 PM in São Paulo.
What's the time in the eastern time zone? => It's 6:05 PM in Eastern Time.
Time in Russia => Russia has more than one time zone. It's 2:05 AM on Tuesday in Moscow.
What time is it in Narnia? => I don't know where Narnia is. Try a big city near it.
What time is it? | And in Scotland? => It's 11:05 PM in Scotland.
What's the date in Tokyo? => It's Tuesday, March 2nd, 2027 in Tokyo.
What's the date tomorrow? => Tomorrow is Tuesday, March 2nd, 2027.
What day was yesterday? => Yesterday was Sunday, February 28th, 2027.
What day is it in three weeks? => That will be Monday, March 22nd, 2027.
What's the date next Monday? => That will be Monday, March 8th, 2027.
What day of the week was July 4th, 1776? => That was Thursday, July 4th, 1776.
What day is the second of May twenty thirty? => That will be Thursday, May 2nd, 2030.
What day is February 29th? => That will be Tuesday, February 29th, 2028.
What day is February 30th? => There's no such date.
What day is it in 99999999 years? => There's no such date.
What day is Christmas? => Christmas is on Saturday, December 25th, 2027.
What day was Christmas? => Christmas was on Friday, December 25th, 2026.
When is Easter next year? => Easter is on Sunday, April 16th, 2028.
When is Chinese New Year? => Lunar New Year is on Wednesday, January 26th, 2028.
What day is two days before Easter? => That will be Friday, March 26th, 2027.
How many days until Christmas Eve? => Christmas Eve is 298 days away.
How many sleeps till Easter? | And Halloween? => Halloween is 244 days away.
How many weeks until March 10th? => March 10th, 2027, is 1 week and 2 days away.
How many days since New Year's Day? => New Year's Day was 59 days ago.
How many days is it till Halloween? => Halloween is 244 days away.
How many days are left in the year? => December 31st, 2027, is 305 days away.
How long until the weekend? => March 6th, 2027, is 5 days away.
How long is it till half past 11? => It's 25 minutes until 11:30 PM.
How long until seven o'clock? => It's 7 hours and 55 minutes until 7:00 AM on Tuesday, March 2nd.
How many minutes until 1 a.m.? => It's 115 minutes until 1:00 AM on Tuesday, March 2nd.
How many hours to Friday? => It's 72 hours and 55 minutes until 12:00 AM on Friday, March 5th.
How long until 9 pm today? => That time has already passed.
What time will it be in an hour and a half? => It will be 12:35 AM on Tuesday.
Is it Monday, Tuesday or Wednesday? => It's Monday, March 1st.
Is tomorrow Saturday? => Tomorrow is Tuesday, March 2nd, 2027.
Is it a school day tomorrow? => Tomorrow is Tuesday, March 2nd, 2027.
Is Christmas on a Friday? => Christmas is on Saturday, December 25th, 2027.
Is it Halloween yet? => Halloween is 244 days away.
Is it still morning? => It's night. The time is 11:05 PM.
Is it half past 7 yet? => It's 11:05 PM.
How many days are in February? => February has 28 days, or 29 in a leap year.
How many days in February next year? => February has 29 days in 2028.
How many days does September have? => September has 30 days.
Is 2100 a leap year? => The year 2100 has 365 days, so it's not a leap year.
What month comes after December? => January comes after December.
What's the day before Monday? => Sunday comes before Monday.
"""


async def test_the_time_until_an_hour_allows_for_a_change_of_the_clocks(talk):
    talk.configure("America/New_York")
    talk.now = talk.now.replace(day=14, hour=5, minute=0)
    assert await talk.reply("How long until 7 am?") == "It's 6 hours until 7:00 AM."


async def test_the_clock_answers(talk):
    assert [(asked, await talk.reply(asked)) for asked, _ in table(REPLIES)] == table(REPLIES)


@pytest.mark.parametrize(
    ("day", "hour", "said"),
    [(2, 0, "12:05 AM on Tuesday, March 2nd"), (13, 12, "12:05 PM on Saturday, March 13th")],
)
async def test_midnight_noon_and_ordinals(talk, day, hour, said):
    talk.now = talk.now.replace(day=day, hour=hour)
    assert await talk.reply("date and time") == f"It's {said}."


@pytest.mark.parametrize(
    ("zone", "device_zone"), [("Asia/Tokyo", "America/Denver"), ("", "Asia/Tokyo")]
)
async def test_the_households_zone_outranks_the_devices(talk, zone, device_zone):
    talk.configure(zone)
    answer = await talk.ask("What's the date?", zone=device_zone)
    assert answer.text == "It's Tuesday, March 2nd, 2027."


@pytest.mark.parametrize(
    ("zone", "mothers_day", "slashed", "birmingham"),
    [
        ("Europe/London", "March 7th", "April 3rd", "England"),
        ("America/Chicago", "May 9th", "March 4th", "Alabama"),
    ],
)
async def test_days_and_places_are_the_households(talk, zone, mothers_day, slashed, birmingham):
    talk.configure(zone)
    assert mothers_day in await talk.reply("When is Mother's Day?")
    assert slashed in await talk.reply("What day is 3/4/2027?")
    assert birmingham in await talk.reply("What time is it in Birmingham?")
