"""From a text to its sound, through the running gateway's voice chain."""

from common.bus.requester import Requester
from common.config.settings import Config
from common.lang.en.rewrite import for_the_ear
from common.messages.tts import Speech, Synthesise
from common.speech.pieces import cut
from common.storage.home import Home

_PIECE_S = 60.0  # for every link in turn


async def voice_pieces(home: Home, pieces: list[str], voice: str) -> tuple[bytes, str | None]:
    """Their sound from the gateway's chain, and the link that said the first."""
    voiced: list[Speech] = []
    async with Requester(home, "gateway") as chain:
        for piece in pieces:
            last = voiced[-1].link if voiced else ""
            request = Synthesise(text=piece, voice=voice, not_above=last, deadline_s=_PIECE_S)
            voiced.append(await chain.call(request, Speech))
    return b"".join(piece.pcm for piece in voiced), voiced[0].link if voiced else None


def spoken_pieces(text: str, config: Config) -> list[str]:
    pieces = cut(text, first_at_clause=False)
    return list(filter(None, (for_the_ear(piece, config.home.pronounce) for piece in pieces)))
