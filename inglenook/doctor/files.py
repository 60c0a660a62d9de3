"""Checks the files on disk: models, databases and certificates."""

import sqlite3
import ssl
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from cryptography import x509

from common.config.settings import Config
from common.models import store
from common.models.catalogue import OPTIONAL_ROLES, candidates, roles
from common.runtime.errors import UserError, one_line
from common.storage.database import checked_version
from common.storage.home import Home
from inglenook.backup import DATABASES, archived_paths
from inglenook.doctor.finding import Finding, State

_EXPIRY_WARNING = timedelta(days=14)


def check_models(home: Home, config: Config) -> Iterator[Finding]:
    """Verifies the checksum of each model in use."""
    for role in roles(config):
        try:
            found = (store.find(home, one, thorough=True) for one in candidates(role, home, config))
            model = next(filter(None, found), None) or store.require(role, home, config)
            yield Finding("models", "ok", f"{role} has {model.name}.")
        except UserError as error:
            yield Finding("models", "warning" if role in OPTIONAL_ROLES else "failed", str(error))


def check_databases(home: Home) -> Iterator[Finding]:
    for name, newest in DATABASES.items():
        if (file := archived_paths(home)[name]).exists():
            try:
                with closing(sqlite3.connect(file)) as db:
                    checked_version(db, str(file), newest)
                yield Finding("data", "ok", f"{file.name} is whole.")
            except UserError as error:
                yield Finding("data", "failed", str(error))
            except sqlite3.DatabaseError as error:
                fix = "Run `inglenook restore` with a backup, or move it away."
                yield Finding("data", "failed", f"{file} cannot be opened ({error}). {fix}")


def check_certificates(home: Home, config: Config) -> Iterator[Finding]:
    section, folder = config.gateway, home.data / "certificates"
    if section.certificate:
        files = [home.resolve(one) for one in (section.certificate, section.key) if one]
        fix = (
            "Give gateway.certificate and gateway.key a current PEM chain and its unencrypted key."
        )
        yield _check_certificate(files, fix)
    elif not (folder / "authority.pem").exists():
        yield Finding("certificates", "ok", "None is needed until `inglenook password` is run.")
    else:
        anew = f"Restore a backup, or delete {folder} and set each tablet up again."
        yield _check_certificate([folder / "authority.pem"], anew)
        if (server := folder / "server.pem").exists():
            fix = f"Delete {server}, and a new one is made."
            yield _check_certificate([server], fix, renews=True)


def _check_certificate(files: list[Path], fix: str, *, renews: bool = False) -> Finding:
    found = partial(Finding, "certificates")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(files[0], files[-1], password="")
        certificate = x509.load_pem_x509_certificates(files[0].read_bytes())[0]
    except (OSError, ValueError) as error:
        return found("failed", f"{files[0]} is unusable ({one_line(error)}). {fix}")
    now, ends = datetime.now(UTC), certificate.not_valid_after_utc
    if now < certificate.not_valid_before_utc:
        return found("failed", f"{files[0].name} is not valid yet. Set this machine's clock right.")
    if ends - now > _EXPIRY_WARNING:
        return found("ok", f"{files[0].name} is good until {ends:%Y-%m-%d}.")
    state: State = "failed" if ends < now and not renews else "warning"
    fix = "`inglenook up` renews it." if renews else fix
    return found(state, f"{files[0].name} is good only until {ends:%Y-%m-%d}. {fix}")
