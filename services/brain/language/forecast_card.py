"""The weather, as a card."""

from common.cards import ForecastCard, Period, Sky
from services.brain.knowledge.open_meteo import Current
from services.brain.knowledge.outlook import Outlook
from services.brain.language.forecasts import SNOW, sky_words
from services.brain.locale import Units

_MOST_PERIODS = 7
# The lowest of the WMO's codes for each.
_SKY_FROM: dict[int, Sky] = {
    95: "storm",
    51: "rain",
    45: "fog",
    3: "cloud",
    1: "partly",
    0: "clear",
}


def as_outlook(now: Current) -> Outlook:
    return Outlook("now", code=now.weather_code, high=now.temperature_2m)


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
        for day in days[:_MOST_PERIODS]
    ]
    return ForecastCard(place=place, scale="F" if units == "us" else "C", periods=periods)


def _sky(code: float | None) -> Sky | None:
    if code is None or not sky_words(code):
        return None
    return "snow" if code in SNOW else next(sky for at, sky in _SKY_FROM.items() if code >= at)


def _whole(value: float | None) -> int | None:
    return None if value is None else round(value)
