"""Loads the HTTPS certificate: the owner's own, or one from the household's authority."""

import ssl
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from common.config.settings import GatewaySection
from common.network.addresses import is_private, own_names
from common.runtime.errors import UserError, one_line
from common.storage.home import Home

if TYPE_CHECKING:
    from services.gateway.network.authority import CertificateAuthority


class Tls:
    """The server's SSL context, which is reloaded when its certificate changes."""

    def __init__(self, home: Home, section: GatewaySection) -> None:
        self.context = _new_context()
        self.authority: CertificateAuthority | None = None
        self._home = home
        self._section = section
        self._loaded: list[bytes] = []

    @property
    def is_ready(self) -> bool:
        return bool(self._loaded)

    def renew(self, addresses: Iterable[str]) -> None:
        """Loads any new certificate for new connections. On failure, the old one stays in use."""
        section = self._section
        try:
            if section.certificate:
                names = filter(None, (section.certificate, section.key))
                files = [self._home.resolve(name) for name in names]
            else:
                files = [self._issued(addresses)]
            if (contents := [file.read_bytes() for file in files]) != self._loaded:
                for context in (_new_context(), self.context):  # a spare first: failure breaks one
                    context.load_cert_chain(files[0], files[-1], password="")
                self._loaded = contents
        except ssl.SSLError as error:
            raise UserError(
                f"{' and '.join(map(str, files))} cannot be used for HTTPS ({one_line(error)}). "
                "Give gateway.certificate and gateway.key a PEM chain and its unencrypted key."
            ) from None
        except OSError as error:
            raise UserError(
                f"HTTPS could not use {error.filename or 'its files'} ({error.strerror}). "
                "Check the path, its permissions and the free space."
            ) from None

    def _issued(self, addresses: Iterable[str]) -> Path:
        # A late import, so that a restarted gateway answers before `cryptography` has loaded.
        from services.gateway.network.authority import CertificateAuthority

        folder, now = self._home.data / "certificates", datetime.now(UTC)
        self.authority = self.authority or CertificateAuthority(folder, now)
        hosts = ["localhost", *own_names(), *self._section.names, *addresses]
        return self.authority.server_file(list(filter(is_private, dict.fromkeys(hosts))), now)


def _new_context() -> ssl.SSLContext:
    return ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
