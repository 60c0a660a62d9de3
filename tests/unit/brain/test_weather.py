import contextlib
import socket
import time

import pytest

from common.messages.brain import Checking
from services.brain.knowledge import web
from tests.support.talk import table

HOME = "in Portland, Oregon"
REPLIES = f"""
What's the weather? => Right now {HOME}, it's -4°F and overcast.
Is it raining? => Right now {HOME}, it's not raining.
How windy is it outside? => Right now {HOME}, the wind is 12 mph.
Forecast => Today {HOME}, it will be partly cloudy, with a high of 70°F and a low of 50°F.
Will it rain tomorrow? => Tomorrow {HOME}, the chance of rain is 90%.
Is Friday hot? => On Friday {HOME}, it will be clear, with a high of 74°F and a low of 54°F.
How cold is it tomorrow morning? => Tomorrow morning {HOME}, expect a high of 11°F and a low of 6°F.
Will it rain this week? => In Portland, Oregon, for the 7 days from today, rain is likely tomorrow.
Weather at 7 pm => This evening {HOME}, expect a high of 21°F and a low of 18°F.
When is sunset? => Today {HOME}, sunset is at 5:05 PM.
Is it snowing in Paris? => Right now in Paris, France, it's not snowing.
Is it snowing in Leeds UK | Tomorrow => Tomorrow in Leeds, United Kingdom, no snow is forecast.
Will it rain tomorrow? | And in Paris? => Tomorrow in Paris, France, the chance of rain is 90%.
What's the weather in Narnia? => I couldn't find a place called Narnia.
What's the weather in Portland Texas? => I couldn't find a place called Portland Texas.
What's the weather on Christmas Day? => The forecast only goes 16 days ahead.
What was the weather yesterday? => I only have the forecast, and not the weather that has been.
What's the UV index? => Sorry, the weather service has no forecast for that.
"""


@pytest.fixture(autouse=True)
def _online(talk, outside):
    talk.go_online(outside, place="Portland, OR")


async def test_the_forecast_is_for_that_place_and_that_day(talk):
    assert [(asked, await talk.reply(asked)) for asked, _ in table(REPLIES)] == table(REPLIES)


async def test_a_town_and_its_state_with_no_comma(talk, outside):
    reply = await talk.reply("weather in Portland Maine tomorrow")
    assert reply.startswith("Tomorrow in Portland, Maine, it will be rainy, with a high of 71°F")
    query = outside.asked[-1][1]
    assert (query["latitude"], query["timezone"]) == ("43.7", "auto")
    assert [type(chunk) for chunk in talk.chunks].count(Checking) == 1
    assert isinstance(talk.chunks[0], Checking)


async def test_a_coat(talk, outside):
    assert (await talk.reply("Do I need a coat?")).startswith("You won't need a coat. Today")
    assert (await talk.reply("Do I need a coat tomorrow?")).startswith("You'll need a raincoat.")
    outside.forecast["daily"] |= {"temperature_2m_max": [45], "temperature_2m_min": [30]}
    assert (await talk.reply("Do I need a coat?")).startswith("You'll need a warm coat.")


async def test_units_follow_the_household(talk, outside):
    talk.go_online(outside, "Europe/London", place="Leeds")
    assert await talk.reply("Weather") == "Right now in Leeds, England, it's -4°C and overcast."
    query = outside.asked[-1][1]
    assert (query["temperature_unit"], query["wind_speed_unit"]) == ("celsius", "mph")


async def test_nothing_leaves_the_house_when_off_or_homeless_or_in_a_dry_run(talk, outside):
    assert await talk.route("What's the weather in Paris?") == "weather"
    talk.go_online(outside)
    assert "home.place" in await talk.reply("What's the weather?")
    talk.configure(online=[f'online.geocoding_url = "{outside.url}"'])
    answer = await talk.ask("What's the weather in Paris?")
    assert (answer.route, "online.weather" in answer.text) == ("weather", True)
    assert (outside.asked, len(talk.chunks)) == ([], 1)


def drip(request):
    request.reply(200)
    with contextlib.suppress(ConnectionError):
        for _ in range(40):
            request.wfile.write(b" ")
            time.sleep(0.05)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda request: request.reply(429), "too busy"),
        (lambda request: request.reply(400, b'{"error": true, "reason": "x"}'), "isn't working"),
        (lambda request: request.reply(302, headers={"Location": "/away"}), "isn't working"),
        (lambda request: request.reply(200, b"<html>"), "can't read"),
        (lambda request: request.reply(200, b'{"results": [{"name": 5}]}'), "can't read"),
        (drip, "taking too long"),
    ],
)
async def test_a_bad_service_gets_a_short_reason(talk, outside, monkeypatch, fault, reason):
    monkeypatch.setattr(web, "DEADLINE_S", 0.5)
    outside.fault = fault
    answer = await talk.ask("What's the weather?")
    assert (answer.ok, reason in answer.text, len(outside.asked)) == (False, True, 1)


async def test_a_service_that_is_down(talk, outside):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        outside.url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        talk.go_online(outside, place="Leeds")
        assert "can't be reached" in await talk.reply("What's the weather?")


@pytest.mark.parametrize(
    "body", [{}, {"current": {"temperature_2m": None}, "daily": {"time": ["2027-03-01"]}}]
)
@pytest.mark.parametrize(
    "question", ["Weather", "Weather today", "Do I need a coat?", "Weekly forecast"]
)
async def test_an_empty_forecast_is_never_filled_in(talk, outside, body, question):
    outside.forecast = body
    assert await talk.reply(question) == "Sorry, the weather service has no forecast for that."
