"""What the owner can do in an open house."""

import asyncio
import ssl
from datetime import UTC, datetime

import httpx
import pytest

from common.protocol import Sync
from harness.stack import all_ready
from inglenook import Client, ClientError
from services.gateway.network.authority import CertificateAuthority
from tests.support.stack import HOUSE, PASSWORD
from tests.support.waiting import until


async def test_a_lock_out_outlasts_the_gateway_and_a_reset_ends_it(house):
    def sign_in(password):
        with house.https() as client:
            return client.post("/admin/api/session", json={"password": password})

    house.open_to_the_house()
    assert [sign_in("wrong").status_code for _ in range(5)] == [401] * 5
    house.ctl("restart", "gateway")
    await all_ready(house.home)
    house.json("link")
    locked = sign_in(PASSWORD)
    assert locked.status_code == 429
    assert 0 < int(locked.headers["retry-after"]) <= 30
    house.open_to_the_house()
    assert sign_in(PASSWORD).status_code == 200


@pytest.mark.parametrize("by", ["command", "page"])
async def test_revoking_closes_that_socket_alone_and_no_secret_is_logged(house, owner, by):
    token = house.json("token", "Doomed")[0]["token"]
    async with Client(house.url, token) as doomed, house.client() as bystander:
        if by == "command":
            house.json("devices", "revoke", "doomed")
        else:
            owner.delete(f"/admin/api/devices/{house.json('devices')[-1]['id']}")
        with pytest.raises(ClientError) as caught:
            async with asyncio.timeout(30):
                while True:
                    await doomed.receive()
        assert caught.value.code == "unauthorized"
        assert (await bystander.ask("Stop")).outcome == "answered"
    kept = [*house.home.logs.iterdir(), *house.home.data.rglob("*"), *house.home.runtime.rglob("*")]
    written = b"".join(file.read_bytes() for file in kept if file.is_file())
    for secret in (token, house.token, PASSWORD, *owner.cookies.values()):
        assert secret.encode() not in written


async def test_the_owners_settings_reach_the_open_page_and_the_next_answer(house, owner):
    async with house.client() as client:
        changes = {"name": "Ember", "emergency_number": "000", "sleep_from": "9 pm"}
        owner.patch("/admin/api/household", json=changes).raise_for_status()
        async with asyncio.timeout(30):
            while not (isinstance(sync := await client.receive(), Sync) and "Ember" in str(sync)):
                pass
        assert (sync.settings["assistant"], sync.settings["sleep_from"]) == ("Ember", "21:00")
        assert "000" in (await client.ask("The kitchen is on fire")).text


def test_a_bad_setting_is_refused_and_changes_nothing(house, owner):
    before = house.home.config_file.read_text()
    mistakes = [
        ({"name": "Ember", "zone": "Europe/Londn"}, "did you mean Europe/London"),
        ({"name": "<b>", "place": "Leeds"}, "letters"),
        ({"search_url": "file:///etc/passwd"}, "http"),
        ({"python": "/bin/sh"}, "python"),
    ]
    for changes, cause in mistakes:
        answer = owner.patch("/admin/api/household", json=changes)
        assert answer.status_code == 400
        assert cause in answer.json()["error"]
    assert house.home.config_file.read_text() == before
    assert not house.home.persona_file.exists()


@pytest.mark.parametrize("service", ["brain", "gateway", "watchdog"])
async def test_the_owner_can_restart_any_service(house, owner, service):
    before = house.record(service).pid
    owner.post(f"/admin/api/services/{service}/restart").raise_for_status()
    await until(lambda: house.record(service).pid not in (None, before))
    await asyncio.wait_for(all_ready(house.home), 60)
    assert "restarted by the owner" in house.services()[service]["error"]


async def test_the_owners_own_certificate_is_served_and_followed_when_renewed(house, tmp_path):
    def issue(issuer):
        now = datetime.now(UTC)
        (tmp_path / "own.pem").write_bytes(
            CertificateAuthority(tmp_path / issuer, now).issue([HOUSE], now)
        )
        return ssl.create_default_context(cafile=tmp_path / issuer / "authority.crt")

    def is_served(trust):
        try:
            return httpx.get(house.https_url, verify=trust, trust_env=False).is_success
        except httpx.ConnectError:
            return False

    first = issue("first")
    with house.setting("gateway", f'gateway.certificate = "{tmp_path / "own.pem"}"'):
        await until(lambda: is_served(first))
        second = issue("second")
        assert house.json("link")[0]["fingerprint"] is None
        assert (is_served(first), is_served(second)) == (False, True)
        (tmp_path / "own.pem").write_text("torn")
        assert "cannot be used for HTTPS" in house.run("link").stdout
        assert is_served(second)
