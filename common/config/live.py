"""What the family can change with no restart. A mistake in a file keeps its last good reading."""

import logging

from common.config.persona import Persona, load_persona
from common.config.reader import load_config
from common.config.settings import Config
from common.runtime.errors import UserError
from common.storage.home import Home

log = logging.getLogger(__name__)


class LiveConfig:
    def __init__(self, home: Home, at_start: Config) -> None:
        self.at_start = at_start
        self.home = home
        self._config = at_start
        self._config_text: bytes | None = None
        self._persona = Persona()
        self._faults: dict[str, str] = {}

    def config(self) -> Config:
        file = self.home.config_file
        try:
            if (text := file.read_bytes() if file.exists() else b"") != self._config_text:
                self._config_text = text
                self._config = load_config(file)
            self._faults.pop("settings", None)
        except (UserError, OSError) as error:
            self._note_fault("settings", error)
        return self._config

    def persona(self) -> Persona:
        try:
            self._persona = load_persona(self.home.persona_file)
            self._faults.pop("persona", None)
        except UserError as error:
            self._note_fault("persona", error)
        return self._persona

    def _note_fault(self, what: str, error: Exception) -> None:
        """Logs it once, since the files are read every second."""
        if self._faults.get(what) != str(error):
            log.warning(f"keeping the last good {what}", extra={"reason": str(error)})
        self._faults[what] = str(error)
