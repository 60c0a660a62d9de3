"""Fetches the sound of the phrases, in the family's first voice if it can be had."""

import asyncio

from common.bus.requester import Requester, RequestFailed
from common.messages import Synthesise
from common.speech.chain import VoiceChain
from common.speech.phrases import PHRASES, Voiced

_AWAY_RETRY_S = 0.2
_FAULT_RETRY_S = 30.0
_LOADING_S = 15.0  # after this, any voice is better than silence


async def fetch_phrases(voices: list[Requester], sounds: dict[str, Voiced]) -> None:
    now = asyncio.get_running_loop().time
    loaded_by = now() + _LOADING_S
    for text in PHRASES.values():
        while text not in sounds:
            chain = VoiceChain(voices[:1] if now() < loaded_by else voices)
            try:
                sounds[text] = await chain.speak(Synthesise(text=text))
            except RequestFailed as error:
                away = error.code == "unavailable"
                await asyncio.sleep(_AWAY_RETRY_S if away else _FAULT_RETRY_S)
