"""Uses Ollama's own API to detect it, and to load a model and keep it loaded."""

import asyncio
from contextlib import suppress

import httpx

_KEEP = "10m"  # renewed for as long as the brain runs
_LONGEST_LOAD = httpx.Timeout(600, connect=3)


class Ollama:
    """A client for the routes that only Ollama has."""

    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http
        self._loading: asyncio.Task[None] | None = None

    async def is_ollama(self) -> bool:
        with suppress(httpx.HTTPError, ValueError, TypeError):
            return "version" in (await self._http.get(self._url("version"))).json()
        return False

    async def can_chat(self, model: str) -> bool:
        with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
            shown = await self._http.post(self._url("show"), json={"model": model})
            return "completion" in shown.json()["capabilities"]
        return True

    async def load(self, model: str) -> None:
        """Loads the model even if the turn is cancelled, since Ollama aborts on a disconnect."""
        if not self._loading or self._loading.done():
            self._loading = asyncio.create_task(self._load(model))
        await asyncio.shield(self._loading)

    async def _load(self, model: str) -> None:
        body = {"model": model, "keep_alive": _KEEP, "stream": False}
        with suppress(httpx.HTTPError):  # the question will meet the same fault, and report it
            await self._http.post(self._url("generate"), json=body, timeout=_LONGEST_LOAD)

    def _url(self, route: str) -> httpx.URL:
        return self._http.base_url.join(f"../api/{route}")
