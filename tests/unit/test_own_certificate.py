"""The owner's own certificate, in place of the household's."""

from datetime import UTC, datetime

import pytest

from common.config.settings import GatewaySection
from common.runtime.errors import UserError
from services.gateway.network.authority import CertificateAuthority
from services.gateway.network.tls import Tls


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_text("torn"), "cannot be used for HTTPS"),
        (lambda file: file.unlink(), "could not use"),
    ],
)
def test_a_file_that_goes_bad_is_named_and_the_last_is_kept(home, tmp_path, spoil, cause):
    now, tls = datetime.now(UTC), Tls(home, GatewaySection(certificate="own.pem"))
    (own := tmp_path / "own.pem").write_bytes(
        CertificateAuthority(tmp_path / "ca", now).issue(["nook"], now)
    )
    tls.renew([])
    spoil(own)
    with pytest.raises(UserError, match=cause) as refusal:
        tls.renew([])
    assert str(own) in str(refusal.value)
    assert (tls.is_ready, tls.authority) == (True, None)
