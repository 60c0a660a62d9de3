"""Fetches places and forecasts from Open-Meteo. Any value may be missing."""

from datetime import date

from pydantic import BaseModel, ConfigDict, NaiveDatetime

from services.brain.knowledge.places import fold, regions_after_a_town
from services.brain.knowledge.web import fetch_as
from services.brain.skill import Cannot, Params, Situation

NO_FORECAST = "Sorry, the weather service has no forecast for that."
MAX_DAYS = 16

_SERVICE = "the weather service"
_CANDIDATES = 30
_LONGEST_REGION = 3  # words

Numbers = list[float | None]


class _Data(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Location(_Data):
    """A place that the geocoding service found."""

    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""
    country_code: str = ""


class _Locations(_Data):
    results: list[Location] = []


class CurrentWeather(_Data):
    """The weather now."""

    time: NaiveDatetime | None = None
    temperature_2m: float | None = None
    apparent_temperature: float | None = None
    relative_humidity_2m: float | None = None
    weather_code: float | None = None
    wind_speed_10m: float | None = None


class DailyWeather(_Data):
    """The daily forecast, as parallel lists."""

    time: list[date] = []
    weather_code: Numbers = []
    temperature_2m_max: Numbers = []
    temperature_2m_min: Numbers = []
    precipitation_probability_max: Numbers = []
    wind_speed_10m_max: Numbers = []
    uv_index_max: Numbers = []
    sunrise: list[NaiveDatetime | None] = []
    sunset: list[NaiveDatetime | None] = []


class HourlyWeather(_Data):
    """The hourly forecast, as parallel lists."""

    time: list[NaiveDatetime] = []
    weather_code: Numbers = []
    temperature_2m: Numbers = []
    precipitation_probability: Numbers = []
    wind_speed_10m: Numbers = []


class ForecastData(_Data):
    """The forecast service's response."""

    current: CurrentWeather = CurrentWeather()
    daily: DailyWeather = DailyWeather()
    hourly: HourlyWeather = HourlyWeather()


async def locate(name: str, situation: Situation) -> tuple[Location, str]:
    """Returns the place and its spoken name. It must lie in any region that was named."""
    for town, region in _readings(name):
        url = f"{situation.config.online.geocoding_url}/v1/search"
        params: Params = {"name": town.strip(), "count": _CANDIDATES, "language": "en"}
        found = (await fetch_as(_Locations, situation, _SERVICE, url, params)).results
        if spots := [spot for spot in found if _lies_in(spot, region)]:
            # The service also finds longer names that only start like this one.
            spot = next((one for one in spots if fold(one.name) == fold(town)), spots[0])
            return spot, _label(spot, situation.locale.country)
    raise Cannot(f"I couldn't find a place called {name.title()}.")


def _readings(name: str) -> list[tuple[str, str]]:
    """Returns the possible (town, region) splits, since the service can't find "Portland Maine"."""
    if "," in name:
        town, region, *_ = name.split(",")
        return [(town, region)]
    split = name.split()
    cuts = range(len(split) - 1, max(len(split) - 1 - _LONGEST_REGION, 0), -1)
    halves = [(" ".join(split[:at]), " ".join(split[at:])) for at in cuts]
    return [(name, ""), *sorted(halves, key=lambda pair: not regions_after_a_town(fold(pair[1])))]


def _lies_in(spot: Location, region: str) -> bool:
    key = fold(region)
    if key in ("", fold(spot.admin1), fold(spot.country), spot.country_code.lower()):
        return True
    return any(
        known.name == spot.admin1 if known.state else known.country == spot.country_code
        for known in regions_after_a_town(key)
    )


def _label(spot: Location, home_country: str) -> str:
    """Names the place with its state or country, so that a wrong match is noticed."""
    within = spot.admin1 if spot.country_code in ("US", home_country) else spot.country
    return (spot.name if within in ("", spot.name) else f"{spot.name}, {within}")[:80]


def _variables(section: type[BaseModel]) -> str:
    return ",".join(key for key in section.model_fields if key != "time")


async def forecast(spot: Location, situation: Situation, *, hourly: bool) -> ForecastData:
    units = situation.locale.units
    params: Params = {
        "latitude": spot.latitude,
        "longitude": spot.longitude,
        "timezone": "auto",
        "forecast_days": MAX_DAYS,
        "temperature_unit": "fahrenheit" if units == "us" else "celsius",
        "wind_speed_unit": "kmh" if units == "metric" else "mph",
        "current": _variables(CurrentWeather),
        "daily": _variables(DailyWeather),
        **({"hourly": _variables(HourlyWeather)} if hourly else {}),
    }
    url = f"{situation.config.online.forecast_url}/v1/forecast"
    return await fetch_as(ForecastData, situation, _SERVICE, url, params)
