"""Checks whether the services could answer a question now."""

import asyncio
from collections.abc import Mapping

from common.bus.requester import Provider, RequestFailed
from common.messages import Priority
from common.messages.brain import CheckLlm, LlmState
from common.registry import VOICES
from common.storage.home import Home

_WITHIN_S = 1.0


async def check_health(home: Home, services: Mapping[str, Provider]) -> dict[str, object]:
    """Returns the body of `/healthz`. The VAD is optional, and one built-in voice is enough."""
    beats = asyncio.gather(*(service.heartbeat(_WITHIN_S) for service in services.values()))
    llm = await _llm_is_ready(services["brain"])
    states = (bool(beat and not beat.refusing) for beat in await beats)
    serving = dict(zip(services, states, strict=True)) | {"llm": llm}
    can_speak = any(serving.get(f"tts_{name}") for name, one in VOICES.items() if not one.is_custom)
    ok = serving["stt"] and serving["brain"] and llm and can_speak
    return {"ok": ok, "serving": serving, "disk_full": bool(home.disk_warnings())}


async def _llm_is_ready(brain: Provider) -> bool:
    request = CheckLlm(priority=Priority.BACKGROUND, deadline_s=_WITHIN_S)
    try:
        return (await brain.call(request, LlmState)).ready
    except RequestFailed:
        return False
