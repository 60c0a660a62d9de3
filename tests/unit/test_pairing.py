"""The six digits that let a new device in."""

import pytest

from common.runtime.errors import UserError
from services.gateway.auth.errors import TryLater
from services.gateway.auth.pairing import MAX_PER_SOURCE, PAIRING_S, Pairings


@pytest.mark.parametrize("gap", ["", " ", "-", "\N{NO-BREAK SPACE}"])
def test_approval_makes_only_that_devices_token_good_and_works_once(home, gap):
    pairings = Pairings(home)
    ours, other = pairings.request(None, "tablet"), pairings.request(None, "neighbour")
    assert pairings.request(ours.token, "tablet") == ours
    assert pairings.identify(ours.token) is None
    device = pairings.approve(f"{ours.code[:3]}{gap}{ours.code[3:]}", "Kitchen")
    assert (pairings.identify(ours.token), pairings.identify(other.token)) == (device, None)
    with pytest.raises(UserError, match="works once"):
        pairings.approve(ours.code, "Again")
    assert not any(ours.token.encode() in file.read_bytes() for file in home.data.iterdir())


def test_an_expired_code_is_refused_and_the_device_gets_a_new_token(home):
    now = 0
    pairings = Pairings(home, lambda: now)
    old = pairings.request(None, "tablet")
    now = PAIRING_S
    with pytest.raises(UserError, match="shows now"):
        pairings.approve(old.code, "Kitchen")
    assert pairings.request(old.token, "tablet").token != old.token


def test_a_device_cannot_choose_its_own_token(home):
    assert Pairings(home).request("chosen", "tablet").token != "chosen"


def test_a_bad_name_does_not_use_the_code_up(home):
    pairings = Pairings(home)
    code = pairings.request(None, "tablet").code
    with pytest.raises(UserError, match="name"):
        pairings.approve(code, " ")
    assert pairings.approve(code, "Kitchen").name == "Kitchen"


def test_one_source_cannot_crowd_the_others_out(home):
    pairings = Pairings(home)
    for _ in range(MAX_PER_SOURCE):
        pairings.request(None, "noisy")
    with pytest.raises(TryLater):
        pairings.request(None, "noisy")
    assert len(pairings.request(None, "tablet").code) == 6
