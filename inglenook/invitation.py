"""Pairs a second machine with the box: they exchange keys using a one-time code."""

import asyncio
import base64
import hashlib
import secrets
from collections.abc import Callable
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass
from typing import Self

from common.bus.codec import BadMessage, decode
from common.bus.requester import Requester, RequestFailed
from common.bus.router import ReceivedMessage, Router
from common.config.integrations import Endpoint
from common.hosts.keys import KEY_BYTES, KeyPair
from common.messages.host import Join, Taken
from common.messages.worker import Failure
from common.runtime.errors import UserError
from common.storage.home import Home

VALID_S = 600
_SEED_BYTES = 18  # so that the code needs no padding
_JOIN_TIMEOUT_S = 5.0
_FLUSH_S = 0.5


@dataclass(frozen=True)
class Invitation:
    """A pairing code: the box's public key, and the seed of a one-time key pair."""

    box_key: str
    seed: bytes

    @classmethod
    def new(cls, home: Home) -> Self:
        return cls(KeyPair.of(home).public, secrets.token_bytes(_SEED_BYTES))

    @classmethod
    def parse(cls, code: str) -> Self:
        with suppress(ValueError):
            raw = base64.b32decode("".join(code.split()), casefold=True)
            if len(raw) == KEY_BYTES + _SEED_BYTES:
                return cls(raw[:KEY_BYTES].hex(), raw[KEY_BYTES:])
        raise UserError("That is not a whole code. Copy all that `inglenook host invite` printed.")

    @property
    def code(self) -> str:
        return base64.b32encode(bytes.fromhex(self.box_key) + self.seed).decode().lower()

    @property
    def _one_time_keys(self) -> KeyPair:
        return KeyPair(hashlib.sha256(self.seed).digest())

    async def wait_for_host(
        self,
        home: Home,
        at: Endpoint,
        on_open: Callable[[], None],
        admit: Callable[[Join, str], None],
    ) -> None:
        """Runs on the box. Calls `admit` with the join request and the address it came from."""
        with (
            KeyPair.of(home).server_address(at, lambda: [self._one_time_keys.public]) as door,
            closing(Router(door)) as router,
        ):
            on_open()
            async with aclosing(router.events()) as traffic:
                async for event in traffic:
                    if isinstance(event, ReceivedMessage) and (join := _as_join(event.payload)):
                        try:
                            admit(join, event.source)
                            router.send(event.peer, Taken(id=join.id))
                            return
                        except UserError as error:
                            refusal = Failure(id=join.id, code="failed", message=str(error))
                            router.send(event.peer, refusal)
                            raise
                        finally:
                            await asyncio.sleep(_FLUSH_S)

    async def accept(self, home: Home, box: Endpoint, join: Join) -> None:
        """Runs on the second machine, and sends its join request to the box."""
        address = self._one_time_keys.client_address(box, self.box_key)
        async with Requester(home, "box", address) as requester:
            try:
                await requester.call(join.model_copy(update={"deadline_s": _JOIN_TIMEOUT_S}), Taken)
            except RequestFailed as error:
                if error.code == "failed":
                    raise UserError(f"The box refused. {error}") from None
                raise UserError(
                    f"Nothing at {box} took this code. Check the address and the firewall, and "
                    "that `inglenook host invite` is still waiting: each code works once."
                ) from None


def _as_join(payload: bytes) -> Join | None:
    with suppress(BadMessage):
        if isinstance(message := decode(payload), Join):
            return message
    return None
