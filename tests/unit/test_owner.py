"""The owner's password, on a virtual clock."""

import asyncio
import unicodedata
from types import SimpleNamespace

import pytest

from common.runtime.errors import UserError
from services.gateway.auth.errors import NotSignedIn, TryLater
from services.gateway.auth.owner import SESSION_S, OwnerAccount
from tests.support.stack import PASSWORD


@pytest.fixture
def clock():
    return SimpleNamespace(now=10_000_000)


@pytest.fixture
async def restart(home, clock):
    """Each call opens the file afresh."""
    await OwnerAccount(home).set_password(PASSWORD)
    return lambda: OwnerAccount(home, lambda: clock.now)


async def fail(owner, times):
    for _ in range(times):
        with pytest.raises(NotSignedIn):
            await owner.sign_in("wrong", "tablet")


async def locked_for(owner):
    with pytest.raises(TryLater) as caught:
        await owner.sign_in(PASSWORD, "tablet")
    return caught.value.wait_s


async def test_five_wrong_tries_lock_one_source_out_for_longer_each_time(restart, clock):
    await fail(restart(), 4)
    waits = []
    for _ in range(7):
        await fail(restart(), 1)
        waits.append(await locked_for(restart()))
        assert await restart().sign_in(PASSWORD, "laptop")
        clock.now += waits[-1]
    assert waits == [30, 60, 120, 240, 480, 600, 600]
    assert await restart().sign_in(PASSWORD, "tablet")
    await fail(restart(), 5)


async def test_many_tries_at_once_get_five_guesses(restart):
    owner = restart()
    tries = (owner.sign_in("wrong", "tablet") for _ in range(20))
    refusals = [type(one) for one in await asyncio.gather(*tries, return_exceptions=True)]
    assert (refusals.count(NotSignedIn), refusals.count(TryLater)) == (5, 15)


async def test_a_clock_that_is_set_back_does_not_lengthen_a_lock_out(restart, clock):
    await fail(restart(), 5)
    clock.now -= 1_000_000
    assert await locked_for(restart()) == 30
    clock.now += 30
    assert await restart().sign_in(PASSWORD, "tablet")


async def test_a_session_runs_out_and_a_reset_ends_it_and_any_lock_out(restart, clock):
    owner = restart()
    early = await owner.sign_in(PASSWORD, "laptop")
    clock.now += SESSION_S
    late = await owner.sign_in(PASSWORD, "laptop")
    assert [owner.is_signed_in(token) for token in (early, late, None)] == [False, True, False]
    await fail(owner, 5)
    await restart().set_password("another password")
    assert not owner.is_signed_in(late)
    assert await owner.sign_in("another password", "tablet")


async def test_only_hashes_are_stored_and_an_accent_may_be_typed_either_way(restart, home):
    token = await restart().sign_in(unicodedata.normalize("NFD", PASSWORD), "phone")
    stored = b"".join(file.read_bytes() for file in home.data.iterdir())
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in (token, PASSWORD))


@pytest.mark.parametrize("password", ["", "1234567", "x" * 257, "bad bytes \udcff"])
async def test_a_bad_password_is_refused_and_opens_nothing(home, password):
    with pytest.raises(UserError, match="8 to 256"):
        await OwnerAccount(home).set_password(password)
    assert not OwnerAccount(home).has_password
