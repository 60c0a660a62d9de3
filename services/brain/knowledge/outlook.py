"""Narrows a forecast to the days or hours that were asked about."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import TypeVar

from services.brain.knowledge.open_meteo import MAX_DAYS, NO_FORECAST, ForecastData
from services.brain.language.days import find_day
from services.brain.language.wording import month_and_day
from services.brain.skill import Cannot

T = TypeVar("T")

_HOURS = {"morning": (6, 12), "afternoon": (12, 18), "evening": (18, 22), "night": (20, 30)}
PART_OF_DAY = re.compile(
    rf"\b(?:(?:this|in the|at) )?({'|'.join(_HOURS)})\b|\b(?:tonight|overnight)\b"
)
SPAN = re.compile(
    r"\b(?:(?:the |this )?(?:next|coming|upcoming) (?:(?P<days>\d\d?|few|several)"
    r" (?:days|(?P<weeks>weeks))|(?P<next>week(?:end)?))"
    r"|(?:(?:this|the) )?(?:weekend|week(?: ahead)?|weekly)|(?P<count>\d\d?) days?"
    r"(?= (?:weather|forecast))|soon)\b"
)


@dataclass(frozen=True)
class Outlook:
    """The forecast for one day, or part of a day."""

    when: str  # as in "tomorrow" or "on Friday"
    code: float | None = None  # the WMO's; the worst of the period
    low: float | None = None
    high: float | None = None
    chance: float | None = None  # of rain or snow
    wind: float | None = None
    uv: float | None = None
    sunrise: datetime | None = None
    sunset: datetime | None = None


def part_with(hour: int) -> str:
    return next((part for part, hours in _HOURS.items() if hour in range(*hours)), "night")


def outlooks(forecast: ForecastData, when: str, country: str) -> list[Outlook]:
    """Returns an outlook for each day in `when`, by the place's own calendar."""
    if not forecast.daily.time:
        raise Cannot(NO_FORECAST)
    today = forecast.current.time.date() if forecast.current.time else forecast.daily.time[0]
    if span := SPAN.fullmatch(when):
        days = [day for day in _days_of(span, today) if day in forecast.daily.time]
        if not days:
            raise Cannot(NO_FORECAST)
        return [_of_day(forecast, day, today) for day in days]
    part = PART_OF_DAY.search(when)
    day = find_day(PART_OF_DAY.sub("", when).strip() or "today", today, country)
    if day < today:
        raise Cannot("I only have the forecast, and not the weather that has been.")
    if day not in forecast.daily.time:
        reach = min(len(forecast.daily.time), MAX_DAYS)
        raise Cannot(f"The forecast only goes {reach} days ahead.")
    if part:
        return [_of_hours(forecast, day, today, part[1] or "night")]
    return [_of_day(forecast, day, today)]


def _days_of(span: re.Match[str], today: date) -> list[date]:
    if "weekend" in span[0]:
        saturday = today + timedelta(5 - today.weekday())
        first, count = saturday + timedelta(7 if span["next"] and today.weekday() >= 5 else 0), 2
    elif span["next"] and span[0].startswith("next"):
        first, count = today + timedelta(7 - today.weekday()), 7
    else:
        asked = span["days"] or span["count"] or "7"
        first, count = today, (int(asked) if asked.isdecimal() else 3) * (7 if span["weeks"] else 1)
    return [day for ahead in range(count) if (day := first + timedelta(ahead)) >= today]


def _name(day: date, today: date) -> str:
    ahead = (day - today).days
    if ahead < 2:
        return ("today", "tomorrow")[ahead]
    return f"on {day:%A}" if ahead < 7 else f"on {day:%A}, {month_and_day(day)}"


def _of_day(forecast: ForecastData, day: date, today: date) -> Outlook:
    daily = forecast.daily
    at = daily.time.index(day)

    def of(values: Sequence[T | None]) -> T | None:
        return values[at] if at < len(values) else None

    return Outlook(
        _name(day, today),
        code=of(daily.weather_code),
        low=of(daily.temperature_2m_min),
        high=of(daily.temperature_2m_max),
        chance=of(daily.precipitation_probability_max),
        wind=of(daily.wind_speed_10m_max),
        uv=of(daily.uv_index_max),
        sunrise=of(daily.sunrise),
        sunset=of(daily.sunset),
    )


def _of_hours(forecast: ForecastData, day: date, today: date, part: str) -> Outlook:
    hourly = forecast.hourly
    start, end = (datetime.combine(day, time()) + timedelta(hours=hour) for hour in _HOURS[part])
    if not any(start <= hour < end for hour in hourly.time):
        return _of_day(forecast, day, today)

    def over(values: Sequence[float | None], pick: Callable[[list[float]], float]) -> float | None:
        timed = zip(hourly.time, values, strict=False)
        known = [value for hour, value in timed if start <= hour < end and value is not None]
        return pick(known) if known else None

    name = f"{_name(day, today)} {part}".replace("today night", "tonight").replace("today", "this")
    return replace(
        _of_day(forecast, day, today),
        when=name,
        code=over(hourly.weather_code, max),
        low=over(hourly.temperature_2m, min),
        high=over(hourly.temperature_2m, max),
        chance=over(hourly.precipitation_probability, max),
        wind=over(hourly.wind_speed_10m, max),
    )
