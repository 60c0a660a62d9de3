"""The `[home]` settings, which apply from the next turn with no restart."""

import logging
from pathlib import Path

from common.config import HomeSection, load_config
from common.errors import UserError

log = logging.getLogger(__name__)


class Household:
    def __init__(self, config_file: Path, settings: HomeSection) -> None:
        self._config_file = config_file
        self._settings = settings

    def current(self) -> HomeSection:
        try:
            self._settings = load_config(self._config_file).home
        except UserError as error:
            log.warning("keeping the last good settings", extra={"reason": str(error)})
        return self._settings
