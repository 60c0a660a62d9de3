"""The household's authority, as OpenSSL judges it, and the addresses that it is used for."""

import socket
import subprocess
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import psutil
import pytest
from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID

from common.config.settings import GatewaySection
from common.network.addresses import lan_addresses
from common.runtime.errors import UserError
from services.gateway.network.authority import CertificateAuthority
from services.gateway.network.tls import Tls

NOW = datetime.now(UTC)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("certificates")


def verify(folder, hosts):
    (folder / "tried.pem").write_bytes(CertificateAuthority(folder, NOW).issue(hosts, NOW))
    command = "openssl verify -x509_strict -purpose sslserver -CAfile authority.crt tried.pem"
    return subprocess.run(command.split(), cwd=folder, capture_output=True, text=True)


def test_openssl_accepts_the_chain_for_a_house(folder):
    hosts = ["localhost", "nook.local", "nook.home.arpa", "192.168.1.20", "10.0.0.2", "fd00::2"]
    assert verify(folder, hosts).stdout == "tried.pem: OK\n"


@pytest.mark.parametrize(
    "public", ["example.com", "local.example.com", "notlocal", "172.32.0.1", "2001:db8::1"]
)
def test_openssl_refuses_the_chain_for_a_public_name_or_address(folder, public):
    done = verify(folder, ["nook.local", public])
    assert done.returncode != 0
    assert "permitted subtree violation" in done.stderr


def test_the_certificate_meets_apples_rules_and_the_keys_are_private(folder):
    file = CertificateAuthority(folder, NOW).server_file(["192.168.1.20"], NOW)
    server = x509.load_pem_x509_certificate(file.read_bytes())
    names, uses = (
        server.extensions.get_extension_for_class(kind).value
        for kind in (x509.SubjectAlternativeName, x509.ExtendedKeyUsage)
    )
    assert list(map(str, names.get_values_for_type(x509.IPAddress))) == ["192.168.1.20"]
    assert ExtendedKeyUsageOID.SERVER_AUTH in uses
    assert (server.public_key().key_size, server.signature_hash_algorithm.name) == (2048, "sha256")
    assert server.not_valid_after_utc - server.not_valid_before_utc < timedelta(days=398)
    assert [one.stat().st_mode & 0o077 for one in (file, folder / "authority.pem")] == [0, 0]


@pytest.mark.parametrize(
    ("address", "days", "is_renewed"),
    [
        ("10.0.0.2", 300, False),
        ("10.0.0.2", 340, True),
        ("10.0.0.2", -30, True),
        ("10.0.0.3", 0, True),
    ],
)
def test_it_is_renewed_near_its_end_and_for_a_new_address(tmp_path, address, days, is_renewed):
    first = CertificateAuthority(tmp_path, NOW)
    before = first.server_file(["10.0.0.2"], NOW).read_bytes()
    later = NOW + timedelta(days=days)
    after = CertificateAuthority(tmp_path, later).server_file([address], later).read_bytes()
    assert (after != before) == is_renewed
    assert after.endswith(first.pem)


def test_a_damaged_authority_is_named_and_kept(tmp_path):
    (tmp_path / "authority.pem").write_text("torn")
    with pytest.raises(UserError, match=r"authority\.pem is damaged"):
        CertificateAuthority(tmp_path, NOW)
    assert (tmp_path / "authority.pem").read_text() == "torn"


def test_a_public_name_in_the_config_does_not_spoil_the_certificate(home):
    Tls(home, GatewaySection(names=["nook.example.org", "nook.lan"])).renew(["10.0.0.2"])
    server = x509.load_pem_x509_certificate((home.data / "certificates/server.pem").read_bytes())
    names = server.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert x509.DNSName("nook.lan") in names
    assert x509.DNSName("nook.example.org") not in names


def test_only_private_addresses_are_served_and_the_likeliest_is_first(monkeypatch):
    cards = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wan": "1.2.3.4", "eth0": "192.168.1.20"}
    listed = {
        card: [SimpleNamespace(family=socket.AF_INET, address=address)]
        for card, address in cards.items()
    }
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
    assert lan_addresses("0.0.0.0") == ["192.168.1.20", "172.17.0.1"]
    assert lan_addresses("127.0.0.1") == []
