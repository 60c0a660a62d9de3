"""The owner's routes for the household's settings and the persona."""

from pydantic import BaseModel, ConfigDict
from starlette.requests import Request

from common.config.persona import read_persona, renamed, save_persona
from common.config.wake_word import find_wake_word
from common.config.writer import set_keys
from common.household.time_zones import zone_countries
from services.gateway.http.access import AccessControl, Allow, read_json
from services.gateway.http.deps import RouteDeps

_CONFIG_KEYS = {
    **{name: f"online.{name}" for name in ("weather", "search_url", "radio")},
    **{"media": "media.enabled", "music_folder": "media.folder"},
}


class _HouseholdSettings(BaseModel):
    """The only settings that the page can write."""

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


def add_routes(deps: RouteDeps, access: AccessControl) -> None:
    home, live_config = deps.home, deps.live_config

    def current() -> dict[str, object]:
        live_config.reload()
        config = live_config.config()
        known = config.home.model_dump() | config.online.model_dump()
        known |= {"media": config.media.enabled, "music_folder": config.media.folder}
        known["name"] = live_config.persona().name
        return {key: known[key] for key in _HouseholdSettings.model_fields}

    @access.route("GET /admin/api/household", Allow.OWNER)
    async def show(_: Request) -> object:
        return {
            "settings": current(),
            "zones": sorted(["UTC", *zone_countries()]),
            "remote_llm": not live_config.at_start.llm.is_on_this_machine,
        }

    @access.route("PATCH /admin/api/household", Allow.OWNER)
    async def change(request: Request) -> object:
        given = (await read_json(request, _HouseholdSettings)).model_dump(exclude_unset=True)
        before = current()
        changes = {key: value for key, value in given.items() if value != before[key]}
        name = changes.pop("name", None)
        persona = None if name is None else renamed(read_persona(home.persona_file), name)
        if "wake_word" in changes:
            find_wake_word(home, changes["wake_word"])
        keys = {_CONFIG_KEYS.get(key, f"home.{key}"): value for key, value in changes.items()}
        set_keys(home.config_file, keys)
        if persona:
            save_persona(home.persona_file, persona)
        live_config.reload()
        deps.sessions.refresh()
        return await show(request)

    @access.route("GET /admin/api/persona", Allow.OWNER)
    async def show_persona(_: Request) -> _Persona:
        return _Persona(text=read_persona(home.persona_file))

    @access.route("PUT /admin/api/persona", Allow.OWNER)
    async def change_persona(request: Request) -> _Persona:
        save_persona(home.persona_file, (await read_json(request, _Persona)).text)
        live_config.reload()
        deps.sessions.refresh()
        return await show_persona(request)
