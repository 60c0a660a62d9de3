"""The routes that list, preview and choose voices."""

import zlib

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from common.config.writer import set_keys
from common.lang.en.phrases import PHRASES, SAMPLE
from common.messages.tts import Synthesise
from common.speech.voice_library import DEFAULT
from services.gateway.http.access import AccessControl, Allow, read_json
from services.gateway.http.deps import RouteDeps

_PCM = "application/octet-stream"


class _Choice(BaseModel):
    voice: str


def add_routes(deps: RouteDeps, access: AccessControl) -> None:
    voices = deps.voices

    @access.route("GET /phrases/{name}", Allow.LOCAL_OR_SIGNED_IN)
    async def phrase(request: Request) -> Response:
        device = access.device(request)
        ready_made = voices.fillers_for(device.id if device else None)
        if (text := PHRASES.get(request.path_params["name"])) is None:
            return PlainTextResponse("There is no such phrase.", status_code=404)
        if text not in ready_made:
            return PlainTextResponse("No voice has made it yet. Try again soon.", status_code=503)
        tag = f'"{zlib.crc32(pcm := ready_made[text].pcm):x}"'  # a page asks after every turn
        if request.headers.get("if-none-match") == tag:
            return Response(status_code=304)
        return Response(pcm, headers={"ETag": tag}, media_type=_PCM)

    @access.route("GET /api/voices", Allow.SIGNED_IN)
    async def listing(_: Request) -> object:
        return {"voices": voices.names(), "household": voices.assignments.of_device(None).name}

    @access.route("POST /api/voices/sample", Allow.SIGNED_IN)
    async def sample(request: Request) -> Response:
        name = (await read_json(request, _Choice)).voice or voices.assignments.of_device(None).name
        sound = await voices.chain.speak(Synthesise(text=SAMPLE), await voices.prepare(name))
        return Response(sound.pcm, media_type=_PCM)

    @access.route("PUT /admin/api/voice", Allow.OWNER)
    async def choose(request: Request) -> object:
        name = (await voices.prepare((await read_json(request, _Choice)).voice)).name
        set_keys(deps.home.config_file, {"voice.name": "" if name == DEFAULT else name})
        deps.live_config.reload()
        return await listing(request)
