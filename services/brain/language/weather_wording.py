"""Turns a forecast into a spoken answer and a card."""

from typing import Literal, TypeVar

from common.cards import ForecastCard, Period, Sky
from services.brain.knowledge.locale import Units
from services.brain.knowledge.open_meteo import NO_FORECAST, CurrentWeather
from services.brain.knowledge.outlook import Outlook
from services.brain.language.wording import clock_time, listed, sentence
from services.brain.skill import Cannot

T = TypeVar("T")
Topic = Literal[
    "weather", "rain", "snow", "wind", "coat", "humidity", "uv", "sunrise", "sunset", "warnings"
]

SNOW = (71, 73, 75, 77, 85, 86)
_SKIES = {
    **{0: "clear", 1: "mostly clear", 2: "partly cloudy", 3: "overcast", 45: "foggy", 48: "foggy"},
    **dict.fromkeys((51, 53, 55), "drizzly"),
    **dict.fromkeys((56, 57, 66, 67), "icy with freezing rain"),
    **{61: "lightly rainy", 63: "rainy", 65: "very rainy", 75: "very snowy"},
    **dict.fromkeys((71, 73, 77, 85, 86), "snowy"),
    **dict.fromkeys((80, 81, 82), "showery with rain"),
    95: "stormy with thunder",
    **dict.fromkeys((96, 99), "stormy with thunder and hail"),
}
_FIRST_WET_CODE = 51
_LIKELY = 40  # percent
_COAT_BELOW_C, _JACKET_BELOW_C = 10, 16
_MAX_DAYS_IN_FULL = 3
_MAX_PERIODS = 7
# The lowest of the WMO's codes for each.
_SKY_FROM: dict[int, Sky] = {95: "storm", 51: "rain", 45: "fog", 3: "cloud", 1: "partly"}


def forecast_card(days: list[Outlook], place: str, units: Units) -> ForecastCard:
    periods = [
        Period(
            when=day.when.removeprefix("on ").partition(",")[0],
            sky=_sky(day.code),
            summary="".join(sky_words(day.code)),
            high=_whole(day.high),
            low=_whole(day.low),
            chance=_whole(day.chance),
        )
        for day in days[:_MAX_PERIODS]
    ]
    return ForecastCard(place=place, scale="F" if units == "us" else "C", periods=periods)


def _sky(code: float | None) -> Sky | None:
    if code is None or not sky_words(code):
        return None
    if code in SNOW:
        return "snow"
    return next((sky for at, sky in _SKY_FROM.items() if code >= at), "clear")


def _whole(value: float | None) -> int | None:
    return None if value is None else round(value)


def describe_now(now: CurrentWeather, topic: Topic, place: str, units: Units) -> str:
    if topic == "wind":
        said = f"the wind is {_speed(_known(now.wind_speed_10m), units)}"
    elif topic == "humidity":
        said = f"the humidity is {round(_known(now.relative_humidity_2m))}%"
    elif topic in ("rain", "snow"):
        code = _known(now.weather_code)
        falling = code in SNOW if topic == "snow" else code >= _FIRST_WET_CODE and code not in SNOW
        said = f"it's {'' if falling else 'not '}{topic}ing"
    else:
        temperature, feels = _known(now.temperature_2m), now.apparent_temperature
        said = "it's " + listed([_degrees(temperature, units), *sky_words(now.weather_code)])
        if feels is not None and abs(feels - temperature) >= (5 if units == "us" else 3):
            said += f", and it feels like {_degrees(feels, units)}"
    return f"Right now in {place}, {said}."


def describe(days: list[Outlook], topic: Topic, place: str, units: Units) -> str:
    if len(days) > _MAX_DAYS_IN_FULL and topic in ("weather", "rain", "snow", "coat", "warnings"):
        return _summary(days, topic, place, units)
    first, *others = days
    said = [sentence(f"{first.when} in {place}, {_of(first, topic, units)}")]
    said += [sentence(f"{day.when}, {_of(day, topic, units)}") for day in others[:6]]
    return " ".join([_advice(days, units), *said] if topic == "coat" else said)


def _of(day: Outlook, topic: Topic, units: Units) -> str:
    if topic == "wind":
        return f"the wind will reach {_speed(_known(day.wind), units)}"
    if topic == "uv":
        return f"the UV index will reach {round(_known(day.uv))}"
    if topic in ("sunrise", "sunset"):
        return f"{topic} is at {clock_time(_known(getattr(day, topic)))}"
    if topic == "humidity":
        raise Cannot("I only have the humidity for right now.")
    if topic == "snow":
        return "snow is forecast" if _known(day.code) in SNOW else "no snow is forecast"
    if topic == "rain" and day.chance is not None:
        return f"the chance of {'snow' if day.code in SNOW else 'rain'} is {round(day.chance)}%"
    limits = (("a high", day.high), ("a low", day.low))
    facts = [f"{name} of {_degrees(value, units)}" for name, value in limits if value is not None]
    if day.chance:
        facts.append(f"a {round(day.chance)}% chance of {'snow' if day.code in SNOW else 'rain'}")
    sky = sky_words(day.code)
    if not facts and not sky:
        raise Cannot(NO_FORECAST)
    if not sky:
        return f"expect {listed(facts)}"
    return f"it will be {sky[0]}" + (f", with {listed(facts)}" if facts else "")


def _summary(days: list[Outlook], topic: Topic, place: str, units: Units) -> str:
    lead = f"In {place}, for the {len(days)} days from {days[0].when.removeprefix('on ')}"
    if all(day.code is None for day in days):
        raise Cannot(NO_FORECAST)
    what = {"snow": "snow", "rain": "rain"}.get(topic, "rain or snow")
    if topic == "snow":
        wet = [day.when for day in days if day.code in SNOW]
    else:
        wet = [day.when for day in filter(_is_wet, days) if topic != "rain" or day.code not in SNOW]
    falls = f"{what} is likely {listed(wet)}" if wet else f"{what} is not likely"
    if topic in ("rain", "snow"):
        return f"{lead}, {falls}."
    high = _known(max((day.high for day in days if day.high is not None), default=None))
    low = _known(min((day.low for day in days if day.low is not None), default=None))
    between = f"between {_degrees(low, units)} and {_degrees(high, units)}"
    return f"{lead}, it will be {between}. {sentence(falls)}"


def _advice(days: list[Outlook], units: Units) -> str:
    # The day's low comes at night, when nobody is out.
    felt = min((2 * _known(day.high) + _known(day.low)) / 3 for day in days)
    celsius = (felt - 32) / 1.8 if units == "us" else felt
    wet = any(map(_is_wet, days))
    if celsius < _COAT_BELOW_C:
        return f"You'll need a warm{', waterproof' if wet else ''} coat."
    if wet:
        return "You'll need a raincoat."
    return "Take a light jacket." if celsius < _JACKET_BELOW_C else "You won't need a coat."


def _is_wet(day: Outlook) -> bool:
    return day.chance >= _LIKELY if day.chance is not None else (day.code or 0) >= _FIRST_WET_CODE


def sky_words(code: float | None) -> list[str]:
    return [_SKIES[int(code)]] if code in _SKIES else []


def _degrees(value: float, units: Units) -> str:
    return f"{round(value)}°{'F' if units == 'us' else 'C'}"


def _speed(value: float, units: Units) -> str:
    return f"{round(value)} {'km/h' if units == 'metric' else 'mph'}"


def _known(value: T | None) -> T:
    if value is None:
        raise Cannot(NO_FORECAST)
    return value
