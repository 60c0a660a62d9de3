"""Defines the dependencies that are handed to the routes."""

from collections.abc import Mapping
from dataclasses import dataclass

from common.bus.requester import Provider
from common.config.live import LiveConfig
from common.storage.home import Home
from services.gateway.auth.codes import SignInCodes
from services.gateway.auth.owner import OwnerAccount
from services.gateway.auth.pairing import Pairings
from services.gateway.http.metrics import Metrics
from services.gateway.network.listeners import Listeners
from services.gateway.session.registry import Sessions
from services.gateway.voices.manager import VoiceManager


@dataclass(frozen=True)
class RouteDeps:
    """The parts of the gateway that route handlers use."""

    home: Home
    live_config: LiveConfig
    devices: Pairings
    codes: SignInCodes
    owner: OwnerAccount
    listeners: Listeners
    sessions: Sessions
    voices: VoiceManager
    metrics: Metrics
    services: Mapping[str, Provider]  # those that a turn uses
