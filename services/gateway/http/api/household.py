"""The owner's routes for the household's settings and the persona."""

from pydantic import BaseModel, ConfigDict
from starlette.requests import Request
from starlette.routing import Route

from common.config.persona import read_persona, renamed, save_persona
from common.config.reader import load_config
from common.config.wake_word import find_wake_word
from common.config.writer import set_keys
from common.household.time_zones import zone_countries
from services.gateway.http.access import Access, Who, read
from services.gateway.http.deps import RouteDeps

_OUTSIDE_HOME = {
    **{name: f"online.{name}" for name in ("weather", "search_url", "radio")},
    **{"media": "media.enabled", "music_folder": "media.folder"},
}


class _Household(BaseModel):
    """The only keys that the page can write."""

    model_config = ConfigDict(extra="forbid", str_max_length=200, str_strip_whitespace=True)

    name: str = ""
    place: str = ""
    zone: str = ""
    units: str = ""
    emergency_number: str = ""
    sleep_from: str = ""
    sleep_until: str = ""
    wake_word: str = ""
    weather: bool = False
    search_url: str = ""
    media: bool = False
    music_folder: str = ""
    radio: bool = False


class _Persona(BaseModel):
    text: str


def routes(parts: RouteDeps, access: Access) -> list[Route]:
    home, household = parts.home, parts.household

    def current() -> dict[str, object]:
        config = load_config(home.config_file)
        known = config.home.model_dump() | config.online.model_dump()
        known |= {"media": config.media.enabled, "music_folder": config.media.folder}
        known["name"] = household.persona().name
        return {key: known[key] for key in _Household.model_fields}

    async def show(_: Request) -> object:
        return {
            "settings": current(),
            "zones": sorted(["UTC", *zone_countries()]),
            "remote_llm": not household.at_start.llm.is_on_this_machine,
        }

    async def change(request: Request) -> object:
        given, before = (await read(request, _Household)).model_dump(exclude_unset=True), current()
        changes = {key: value for key, value in given.items() if value != before[key]}
        name = changes.pop("name", None)
        persona = None if name is None else renamed(read_persona(home.persona_file), name)
        if "wake_word" in changes:
            find_wake_word(home, changes["wake_word"])
        keys = {_OUTSIDE_HOME.get(key, f"home.{key}"): value for key, value in changes.items()}
        set_keys(home.config_file, keys)
        if persona:
            save_persona(home.persona_file, persona)
        parts.sessions.refresh()
        return await show(request)

    async def show_persona(_: Request) -> _Persona:
        return _Persona(text=read_persona(home.persona_file))

    async def change_persona(request: Request) -> _Persona:
        save_persona(home.persona_file, (await read(request, _Persona)).text)
        parts.sessions.refresh()
        return await show_persona(request)

    return [
        access.route("GET /admin/api/household", Who.OWNER, show),
        access.route("PATCH /admin/api/household", Who.OWNER, change),
        access.route("GET /admin/api/persona", Who.OWNER, show_persona),
        access.route("PUT /admin/api/persona", Who.OWNER, change_persona),
    ]
