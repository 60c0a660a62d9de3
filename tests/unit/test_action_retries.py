"""Tests that a card action or a route's action survives a restart of the brain."""

import pytest

from common.bus.requester import RequestFailed
from common.messages.brain import Answer, Perform
from services.gateway.alerts.actions import perform

AWAY = RequestFailed("unavailable", "It is not running.")
DIED = RequestFailed("unavailable", "It stopped.", "brain")
REFUSED = RequestFailed("bad_request", "There is no such action.")


class Brain:
    def __init__(self, *faults):
        self.faults, self.keys = list(faults), []

    async def call(self, request, *_):
        self.keys.append(request.key)
        if self.faults:
            raise self.faults.pop(0)
        return Answer(route="lists", text="Done.")


async def test_it_outlasts_a_restart_and_keeps_its_key():
    brain = Brain(DIED, AWAY, AWAY)
    assert (await perform(brain, Perform(action="list.undo"))).text == "Done."
    assert brain.keys[0]
    assert brain.keys == [brain.keys[0]] * 4


@pytest.mark.parametrize("faults", [[REFUSED], [DIED, AWAY, DIED]], ids=["refused", "fatal"])
async def test_one_that_is_refused_or_has_killed_the_brain_twice_is_not_sent_again(faults):
    brain = Brain(*faults)
    with pytest.raises(RequestFailed):
        await perform(brain, Perform(action="list.undo"))
    assert len(brain.keys) == len(faults)
