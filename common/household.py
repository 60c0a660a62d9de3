"""What the family can change with no restart. A mistake in a file keeps its last good reading."""

import logging

from common.config import Config
from common.config_reader import load_config
from common.errors import UserError
from common.home import Home
from common.persona import Persona, load_persona

log = logging.getLogger(__name__)


class Household:
    def __init__(self, home: Home, at_start: Config) -> None:
        self.at_start = at_start
        self._home = home
        self._config = at_start
        self._config_text: bytes | None = None
        self._persona = Persona()
        self._persona_fault = ""

    def config(self) -> Config:
        file = self._home.config_file
        try:
            if (text := file.read_bytes() if file.exists() else b"") != self._config_text:
                self._config_text = text  # so a mistake is logged once, however often this is asked
                self._config = load_config(file)
        except (UserError, OSError) as error:
            log.warning("keeping the last good settings", extra={"reason": str(error)})
        return self._config

    def persona(self) -> Persona:
        try:
            self._persona, self._persona_fault = load_persona(self._home.persona_file), ""
        except UserError as error:
            if str(error) != self._persona_fault:
                log.warning("keeping the last good persona", extra={"reason": str(error)})
            self._persona_fault = str(error)
        return self._persona
