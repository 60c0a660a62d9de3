"""This home's CURVE key, which encrypts and authenticates connections to other machines."""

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

# A pulled cable closes no connection, so each end pings the other.
_PING_MS, _DEAD_MS = 250, 1_500
_HANDSHAKE_MS = 2_000
_RECONNECT_MS = 500


@dataclass(frozen=True, repr=False)
class KeyPair:
    """A CURVE secret key, from which the public key is computed."""

    secret: bytes

    @classmethod
    def of(cls, home: Home) -> Self:
        """Loads the home's key, which is made at first use."""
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

    def client_address(self, endpoint: Endpoint, their_key: str) -> SocketAddress:
        """Returns the address for an encrypted connection to another machine."""

        def configure(socket: zmq.asyncio.Socket) -> None:
            _set_tcp_options(socket, endpoint)
            socket.curve_secretkey, socket.curve_publickey = self.secret, bytes.fromhex(self.public)
            socket.curve_serverkey = bytes.fromhex(their_key)

        return SocketAddress(f"tcp://{endpoint}", configure)

    @contextmanager
    def server_address(
        self, endpoint: Endpoint, allowed: Callable[[], Collection[str]]
    ) -> Iterator[SocketAddress]:
        """Yields an encrypted address to listen on, where only `allowed` keys may connect."""

        def configure(socket: zmq.asyncio.Socket) -> None:
            _set_tcp_options(socket, endpoint)
            socket.curve_secretkey, socket.curve_server = self.secret, True
            socket.zap_domain = b"inglenook"
            socket.zap_enforce_domain = 1  # or anyone could connect once the authenticator stops

        authenticator = AsyncioAuthenticator(zmq.asyncio.Context.instance())
        authenticator.configure_curve_callback("inglenook", _KeyAllowList(allowed))
        authenticator.start()
        try:
            yield SocketAddress(f"tcp://{endpoint}", configure)
        finally:
            authenticator.stop()


@dataclass(frozen=True)
class _KeyAllowList:
    keys: Callable[[], Collection[str]]

    def callback(self, _domain: str, key: bytes) -> bool:
        return z85.decode(key).hex() in self.keys()


def _set_tcp_options(socket: zmq.asyncio.Socket, endpoint: Endpoint) -> None:
    socket.ipv6 = ":" in endpoint.host
    socket.maxmsgsize = MAX_MESSAGE_BYTES
    socket.heartbeat_ivl, socket.heartbeat_timeout = _PING_MS, _DEAD_MS
    socket.connect_timeout = socket.handshake_ivl = _HANDSHAKE_MS
    socket.reconnect_ivl = _RECONNECT_MS
