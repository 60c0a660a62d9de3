"""This home's CURVE key, and the sockets that are sealed with it."""

import hashlib
import secrets
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import zmq
import zmq.asyncio
from filelock import FileLock
from zmq.auth.asyncio import AsyncioAuthenticator
from zmq.utils import z85

from common.bus.sockets import SocketAddress
from common.config.integrations import Endpoint
from common.runtime.errors import UserError
from common.storage.files import write_atomically
from common.storage.home import Home

FOLDER = "keys"
MAX_MESSAGE_BYTES = 4 * 1024 * 1024  # twice the longest question
KEY_BYTES = 32

# A cable that is pulled tells no one, so each end must keep hearing from the other.
_PING_MS, _DEAD_MS = 250, 1_500
_HANDSHAKE_MS = 2_000
_REDIAL_MS = 500


@dataclass(frozen=True, repr=False)
class KeyPair:
    secret: bytes

    @classmethod
    def of(cls, home: Home) -> Self:
        """It is made at first use."""
        file = home.data / FOLDER / "home.key"
        home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with FileLock(file.with_name(".lock"), mode=0o600):
            if not file.exists():
                write_atomically(file, secrets.token_bytes(KEY_BYTES), 0o600, durable=True)
        if len(secret := file.read_bytes()) != KEY_BYTES:
            raise UserError(f"{file} is damaged. Restore it, or delete it and join again.")
        return cls(secret)

    @property
    def public(self) -> str:
        return bytes(z85.decode(zmq.curve_public(z85.encode(self.secret)))).hex()

    def derive(self, purpose: str) -> str:
        """A secret that stays the same for as long as the key does."""
        return hashlib.blake2b(purpose.encode(), key=self.secret, digest_size=16).hexdigest()

    def door_to(self, endpoint: Endpoint, their_key: str) -> SocketAddress:
        def seal(socket: zmq.asyncio.Socket) -> None:
            _for_the_network(socket, endpoint)
            socket.curve_secretkey, socket.curve_publickey = self.secret, bytes.fromhex(self.public)
            socket.curve_serverkey = bytes.fromhex(their_key)

        return SocketAddress(f"tcp://{endpoint}", seal)

    @contextmanager
    def door_at(
        self, endpoint: Endpoint, allowed: Callable[[], Collection[str]]
    ) -> Iterator[SocketAddress]:
        """Only the `allowed` keys get past its handshake."""

        def seal(socket: zmq.asyncio.Socket) -> None:
            _for_the_network(socket, endpoint)
            socket.curve_secretkey, socket.curve_server = self.secret, True
            socket.zap_domain = b"inglenook"
            socket.zap_enforce_domain = 1  # or it would admit anyone once the checker had gone

        checker = AsyncioAuthenticator(zmq.asyncio.Context.instance())
        checker.configure_curve_callback("inglenook", _Allowed(allowed))
        checker.start()
        try:
            yield SocketAddress(f"tcp://{endpoint}", seal)
        finally:
            checker.stop()


@dataclass(frozen=True)
class _Allowed:
    keys: Callable[[], Collection[str]]

    def callback(self, _domain: str, key: bytes) -> bool:
        return z85.decode(key).hex() in self.keys()


def _for_the_network(socket: zmq.asyncio.Socket, endpoint: Endpoint) -> None:
    socket.ipv6 = ":" in endpoint.host
    socket.maxmsgsize = MAX_MESSAGE_BYTES
    socket.heartbeat_ivl, socket.heartbeat_timeout = _PING_MS, _DEAD_MS
    socket.connect_timeout = socket.handshake_ivl = _HANDSHAKE_MS
    socket.reconnect_ivl = _REDIAL_MS
