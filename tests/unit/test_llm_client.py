"""The client for the owner's own language model server."""

import asyncio
import ssl
from datetime import UTC, datetime

import httpx
import pytest

from common.config.settings import LlmSection
from common.network.llm_client import open_llm
from services.gateway.network.authority import CertificateAuthority


@pytest.mark.parametrize("scheme", ["https", "HTTPS"])
async def test_a_server_whose_certificate_is_not_trusted_is_refused(home, tmp_path, scheme):
    now, context = datetime.now(UTC), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    (pem := tmp_path / "own.pem").write_bytes(
        CertificateAuthority(tmp_path, now).issue(["127.0.0.1"], now)
    )
    context.load_cert_chain(pem)
    server = await asyncio.start_server(lambda _, one: one.close(), "127.0.0.1", 0, ssl=context)
    section = LlmSection(url=f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}")
    async with server, open_llm(home, section) as http:
        with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            await http.get("models")
