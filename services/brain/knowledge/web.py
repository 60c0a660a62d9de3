"""Makes the skills' internet requests, with a time limit and errors that can be spoken."""

import asyncio
import logging
from functools import cached_property
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from common.network.radio_streams import USER_AGENT, DeadStream, RadioStreams
from services.brain.skill import Cannot, Params, Situation

log = logging.getLogger(__name__)

DEADLINE_S = 6.0  # for all of a turn's requests together
_MAX_BYTES = 2_000_000
_UNREADABLE = "sent an answer that I can't read"
_FAULTS = {429: "is too busy just now", 403: "refused me. A grown-up can check its settings"}

T = TypeVar("T")


async def fetch_as(
    kind: type[T], situation: Situation, service: str, url: str, params: Params
) -> T:
    """Calls `Situation.fetch`, and validates the JSON as a `kind`."""
    body = await situation.fetch(service, url, params)
    try:
        return TypeAdapter(kind).validate_python(body)
    except ValidationError:
        raise Cannot(f"Sorry, {service} {_UNREADABLE}.") from None


class WebClient:
    """Fetches JSON and checks radio streams for the skills."""

    def __init__(self) -> None:
        self.streams = RadioStreams()

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        # With a transport of our own, a proxy in the environment never sees the family's questions.
        # Redirects are not followed.
        return httpx.AsyncClient(
            transport=httpx.AsyncHTTPTransport(), headers={"User-Agent": USER_AGENT}, timeout=None
        )

    async def is_on_air(self, url: str, trusted: bool, until: float) -> bool:
        try:
            async with asyncio.timeout_at(until), self.streams.open(url, trusted=trusted):
                return True
        except (DeadStream, TimeoutError) as error:
            log.warning("a station failed", extra={"reason": str(error) or "timed out"})
            return False

    async def get_json(self, service: str, url: str, params: Params, until: float) -> Any:
        """Returns the JSON at `url`. `until` is a deadline on the event loop's clock."""
        try:
            async with asyncio.timeout_at(until):
                return from_json(await self._read(url, params))
        except TimeoutError:
            fault, cause = "is taking too long", "timed out"
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            fault, cause = _FAULTS.get(status, "isn't working just now"), f"HTTP {status}"
        except httpx.HTTPError as error:
            fault, cause = "can't be reached just now", type(error).__name__
        except ValueError:
            fault, cause = _UNREADABLE, "not JSON, or too large"
        log.warning(f"{service} failed", extra={"reason": cause})
        raise Cannot(f"Sorry, {service} {fault}.")

    async def _read(self, url: str, params: Params) -> bytearray:
        body = bytearray()
        async with self._http.stream("GET", url, params=params) as response:
            async for chunk in response.raise_for_status().aiter_bytes():
                body += chunk
                if len(body) > _MAX_BYTES:
                    raise ValueError("too large")
        return body
