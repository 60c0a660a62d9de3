"""Connects to the language model: the bundled server, or the owner's own."""

import shutil
from urllib.parse import urlsplit

import httpx

from common.config.settings import LlmSection
from common.runtime import hardware
from common.runtime.errors import UserError
from common.storage.home import Home

# Reading covers the wait for the first token, when a cold prompt is processed on a slow CPU.
_TIMEOUT = httpx.Timeout(60, connect=3)


def check_processor() -> None:
    """Raises `UserError` if the bundled server would crash on this CPU."""
    if hardware.lacks_avx2() and not shutil.which("llama-server"):
        raise UserError(
            "This processor has no AVX2, which the bundled language model needs, so only the "
            "skills will answer. Put a llama-server that suits it on PATH, as conda-forge's "
            "llama.cpp does, or set llm.url to a server such as Ollama."
        )


def open_llm(home: Home, section: LlmSection) -> httpx.AsyncClient:
    """A client whose base is the `/v1` of an OpenAI-compatible server."""
    # With a transport of our own, a proxy in the environment never sees the family's questions.
    if section.url:
        headers = {"Authorization": f"Bearer {section.api_key}"} if section.api_key else {}
        # Reading the trusted authorities slows a restart, and plain HTTP has no use for them.
        transport = httpx.AsyncHTTPTransport(verify=urlsplit(section.url).scheme != "http")
        return httpx.AsyncClient(
            base_url=section.url, headers=headers, transport=transport, timeout=_TIMEOUT
        )
    transport = httpx.AsyncHTTPTransport(uds=str(home.llm_socket), verify=False)
    return httpx.AsyncClient(base_url="http://localhost/v1", transport=transport, timeout=_TIMEOUT)


async def bundled_llm_is_ready(home: Home) -> bool:
    async with open_llm(home, LlmSection()) as http:
        return await is_healthy(http)


async def is_healthy(bundled: httpx.AsyncClient) -> bool:
    try:
        return (await bundled.get("http://localhost/health", timeout=2)).is_success
    except httpx.TransportError:
        return False
