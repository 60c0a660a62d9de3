"""What the routes work with."""

from collections.abc import Mapping
from dataclasses import dataclass

from common.bus.requester import Provider
from common.home import Home
from common.household import Household
from services.gateway.auth.codes import Codes
from services.gateway.auth.owner import Owner
from services.gateway.auth.pairing import Pairings
from services.gateway.http.metrics import Metrics
from services.gateway.network.doors import Doors
from services.gateway.session.registry import Sessions
from services.gateway.voices.desk import Voices


@dataclass(frozen=True)
class Parts:
    home: Home
    household: Household
    devices: Pairings
    codes: Codes
    owner: Owner
    doors: Doors
    sessions: Sessions
    voices: Voices
    metrics: Metrics
    services: Mapping[str, Provider]  # those that a turn uses
