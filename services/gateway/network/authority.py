"""Creates the household's certificate authority, and issues server certificates from it."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from common.network.addresses import LOCAL_DOMAINS, PRIVATE_NETWORKS, as_address
from common.runtime.errors import UserError
from common.storage.files import write_atomically

LIFETIME = timedelta(days=397)  # within every browser's limit
RENEW_WITHIN = timedelta(days=60)

_AUTHORITY_LIFETIME = timedelta(days=25 * 365)
_CLOCK_SKEW = timedelta(days=1)
# A box with no clock battery boots in 1970, and a CA dated then would already have expired.
_EARLIEST = datetime(2026, 1, 1, tzinfo=UTC)
_PEM = serialization.Encoding.PEM
_FOR_SERVERS = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])


class CertificateAuthority:
    """A private CA, constrained so that it cannot sign for any public name or address."""

    def __init__(self, folder: Path, now: datetime) -> None:
        """Loads the CA from `folder`, creating it if there is none."""
        self._folder = folder
        file, public = folder / "authority.pem", folder / "authority.crt"
        if not file.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(file, _new_authority(max(now, _EARLIEST)), mode=0o600, durable=True)
        try:
            self.certificate = x509.load_pem_x509_certificate(pem := file.read_bytes())
            key = serialization.load_pem_private_key(pem, None)
            if not isinstance(key, rsa.RSAPrivateKey):
                raise ValueError
        except (ValueError, TypeError):
            fix = "Restore it, or delete it and set each tablet up again."
            raise UserError(f"{file} is damaged. {fix}") from None
        self._key = key
        self.pem = self.certificate.public_bytes(_PEM)
        if not public.exists() or public.read_bytes() != self.pem:
            write_atomically(public, self.pem, mode=0o600)

    @property
    def fingerprint(self) -> str:
        return self.certificate.fingerprint(hashes.SHA256()).hex(" ").upper()

    def server_file(self, hosts: Collection[str], now: datetime) -> Path:
        """Returns the key and chain's file, reissued if it expires soon or lacks one of `hosts`."""
        file = self._folder / "server.pem"
        if not self._is_current(file, hosts, now):
            write_atomically(file, self.issue(hosts, now), mode=0o600, durable=True)
        return file

    def issue(self, hosts: Collection[str], now: datetime) -> bytes:
        key = _new_key()
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        certificate = (
            _builder("Inglenook server", key, now, LIFETIME)
            .issuer_name(self.certificate.subject)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .add_extension(_usage(is_authority=False), critical=True)
            .add_extension(issuer, critical=False)
            .add_extension(x509.SubjectAlternativeName(map(_name, hosts)), critical=False)
            .sign(self._key, hashes.SHA256())
        )
        return _private_pem(key) + certificate.public_bytes(_PEM) + self.pem

    def _is_current(self, file: Path, hosts: Collection[str], now: datetime) -> bool:
        try:
            server, *issuers = x509.load_pem_x509_certificates(file.read_bytes())
        except (FileNotFoundError, ValueError):
            return False
        names = server.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        return (
            issuers == [self.certificate]
            and set(map(_name, hosts)) <= set(names)
            and server.not_valid_before_utc <= now < server.not_valid_after_utc - RENEW_WITHIN
        )


def _new_authority(now: datetime) -> bytes:
    key = _new_key()
    # Devices tell authorities apart by name, and a house may have made an earlier one.
    name = f"Inglenook household {key.public_key().public_numbers().n % 10**6:06}"
    permitted = [*map(x509.DNSName, LOCAL_DOMAINS), *map(x509.IPAddress, PRIVATE_NETWORKS)]
    certificate = (
        _builder(name, key, now, _AUTHORITY_LIFETIME)
        .issuer_name(_subject(name))
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(_usage(is_authority=True), critical=True)
        .add_extension(x509.NameConstraints(permitted, None), critical=True)
        .sign(key, hashes.SHA256())
    )
    return _private_pem(key) + certificate.public_bytes(_PEM)


def _builder(
    name: str, key: rsa.RSAPrivateKey, now: datetime, lifetime: timedelta
) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder()
        .subject_name(_subject(name))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now - _CLOCK_SKEW + lifetime)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(_FOR_SERVERS, critical=False)
    )


def _usage(*, is_authority: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=not is_authority,
        key_encipherment=not is_authority,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        content_commitment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )


def _subject(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _name(host: str) -> x509.GeneralName:
    return x509.IPAddress(address) if (address := as_address(host)) else x509.DNSName(host)


def _new_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def _private_pem(key: rsa.RSAPrivateKey) -> bytes:
    return key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
