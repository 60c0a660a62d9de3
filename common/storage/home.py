"""The paths of one installation's files."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from common.runtime.errors import UserError

APP = "inglenook"

_LEAST_FREE_BYTES = 1_000_000


@dataclass(frozen=True)
class Home:
    """One installation: its config file, and its data, log, model and runtime folders."""

    config_file: Path
    data: Path
    logs: Path
    models: Path

    @classmethod
    def at(cls, root: Path, models: Path) -> "Home":
        return cls(root / "config.toml", root / "data", root / "logs", models)

    @classmethod
    def from_env(cls) -> "Home":
        models = (
            _folder_from_env("INGLENOOK_MODELS") or platformdirs.user_cache_path(APP) / "models"
        )
        if root := _folder_from_env("INGLENOOK_HOME"):
            return cls.at(root, models)
        return cls(
            config_file=platformdirs.user_config_path(APP) / "config.toml",
            data=platformdirs.user_data_path(APP),
            logs=platformdirs.user_log_path(APP),
            models=models,
        )

    def as_env(self) -> dict[str, str]:
        """The variables that lead a process in another working folder to this home."""
        env = {"INGLENOOK_MODELS": str(self.models)}
        if self == Home.at(self.config_file.parent, self.models):
            env["INGLENOOK_HOME"] = str(self.config_file.parent)
        return env

    @property
    def id(self) -> str:
        return hashlib.sha256(os.fsencode(self.data)).hexdigest()[:12]

    @property
    def runtime(self) -> Path:
        """The private folder for sockets and whatever else lasts only until `down`."""
        # A socket's path holds about 100 characters, which a home's own path may use up.
        # TMPDIR is ignored so that every shell, cron job and service finds the same place.
        folder = Path("/tmp") / f"{APP}-{os.getuid()}-{self.id}"
        if folder.exists() and folder.lstat().st_uid != os.getuid():
            raise UserError(f"{folder} belongs to another user. Remove it, and try again.")
        return folder

    def request_address(self, service: str) -> str:
        return f"ipc://{self.runtime}/{service}.requests"

    def event_address(self, service: str) -> str:
        return f"ipc://{self.runtime}/{service}.events"

    @property
    def persona_file(self) -> Path:
        return self.config_file.with_name("persona.txt")

    @property
    def llm_socket(self) -> Path:
        # llama.cpp takes a host that ends in .sock for a Unix socket.
        return self.runtime / "llm.sock"

    @property
    def llm_prefixes(self) -> Path:
        """Where the bundled server saves what it has read of the system prompt."""
        return self.runtime / "llm.prefixes"

    @property
    def bridge_socket(self) -> Path:
        return self.runtime / "bridge.sock"

    @property
    def journal(self) -> Path:
        """The gateway's conversations, which outlast any crash but not `down`."""
        return self.runtime / "journal"

    @property
    def bridge_state(self) -> Path:
        """The bridge's conversations, which last as long as the gateway's."""
        return self.runtime / "notes"

    def hold_file(self, service: str) -> Path:
        """The file that delays a service's restart while it is being touched, to spare the CPU."""
        return self.runtime / f"{service}.hold"

    def gpu_trial_file(self, service: str) -> Path:
        """The file that exists during a service's GPU warm-up, and stays if that fails."""
        return self.runtime / f"{service}.card"

    @property
    def plan_warnings_file(self) -> Path:
        return self.runtime / "plan.warnings"

    @property
    def breakers_file(self) -> Path:
        return self.runtime / "voices.breakers"

    def disk_warnings(self) -> list[str]:
        return [
            f"The disk that holds {folder} is full. Free some space."
            for folder in (self.data, self.logs, self.runtime)
            if folder.exists() and shutil.disk_usage(folder).free < _LEAST_FREE_BYTES
        ]

    def resolve(self, path: str) -> Path:
        """A path from the config, where relative ones start beside the config file."""
        return self.config_file.parent / Path(path).expanduser()


def _folder_from_env(name: str) -> Path | None:
    value = os.environ.get(name)
    return Path(value).expanduser().resolve() if value else None
