"""Downloads and installs a role's model, trying each candidate in turn."""

import importlib
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from filelock import FileLock

from common.config.settings import Config
from common.models import store
from common.models.catalogue import Candidate, candidates
from common.models.layouts import with_files
from common.models.sources import DownloadRefused, Hub, RemoteFile, SourceUnreachable, take_from_npm
from common.models.store import Model, ModelDamaged, ModelManifest
from common.runtime.errors import UserError
from common.storage.files import write_atomically
from common.storage.home import Home


class Reporter(Protocol):
    """Shows the owner how a fetch is going."""

    def note(self, text: str) -> None: ...

    def progress(self, name: str, size: int) -> AbstractContextManager[Callable[[int], None]]:
        """Shows one download. The function is told how many bytes there are so far."""


@dataclass
class Fetcher:
    """Installs the best model that can be had for a role."""

    home: Home
    config: Config
    reporter: Reporter
    # Makes what a service derives from its model; anew, if the model is being repaired.
    prepare: Callable[[Model, bool], None] = lambda _model, _anew: None

    @cached_property
    def _hub(self) -> Hub:
        return Hub()

    def is_settled(self, role: str) -> bool:
        """Whether `ensure` has nothing to fetch."""
        for candidate in candidates(role, self.home, self.config):
            if store.find(self.home, candidate):
                return True
            if not store.refusal_file(self.home, candidate).exists():
                return False
        return False

    def ensure(self, role: str) -> Model:
        """The best model that can be had. Once there is one, no network is needed."""
        if not self.is_settled(role):
            try:
                return self.pull(role, repair=False)
            except SourceUnreachable as error:
                if not store.best_installed(role, self.home, self.config):
                    raise
                self.reporter.note(str(error))
        return self._report_and_prepare(store.require(role, self.home, self.config), anew=False)

    def pull(self, role: str, *, repair: bool = True) -> Model:
        """Tries every candidate afresh, best first. `repair` also replaces damaged files."""
        refusals = []
        (self.home.models / role).mkdir(parents=True, exist_ok=True)
        with FileLock(self.home.models / role / ".lock"):  # homes may share one cache
            for candidate in candidates(role, self.home, self.config):
                try:
                    model = self._find(candidate, repair) or self._install(candidate)
                    return self._report_and_prepare(model, anew=repair)
                except DownloadRefused as refusal:
                    store.refusal_file(self.home, candidate).write_text(str(refusal), "utf-8")
                    refusals.append(str(refusal))
        raise UserError(
            f"No {role} model could be had: {'; '.join(refusals)}. "
            f"Set {role}.model to a folder or another hub id, or HF_TOKEN if the model is gated."
        )

    def _report_and_prepare(self, model: Model, *, anew: bool) -> Model:
        role = model.candidate.role
        best = candidates(role, self.home, self.config)[0]
        if best.name != model.name:
            settled = f"{role}: settled for {model.name}, because {best.name} could not be had."
            sentences = settled, model.candidate.caveat, "`inglenook models pull` tries again."
            self.reporter.note(" ".join(filter(None, sentences)))
        elif best.caveat and not getattr(self.config, role).model:
            self.reporter.note(f"{role}: this machine can carry only {best.name}. {best.caveat}")
        self.prepare(model, anew)
        return model

    def _find(self, candidate: Candidate, repair: bool) -> Model | None:
        try:
            return store.find(self.home, candidate, thorough=repair)
        except ModelDamaged:
            if not repair:
                raise
            self.reporter.note(f"{candidate.role}: {candidate.name} is damaged.")
            return None

    def _install(self, candidate: Candidate) -> Model:
        folder = store.cache_folder(self.home, candidate)
        source = downloads = folder.with_name(f"{folder.name}.download")
        if candidate.local:
            candidate, source = store.inspect_local(candidate, candidate.local)
        else:
            if not candidate.files:
                hint = candidate.name.partition(":")[2]
                candidate = with_files(candidate, self._hub.list_files(candidate.repo), hint)
            self._download(candidate, downloads)
        shutil.rmtree(folder, ignore_errors=True)
        if candidate.convert:
            weights = self._convert(candidate, source, folder)
            shutil.rmtree(downloads, ignore_errors=True)
        else:
            weights = downloads.replace(folder) / candidate.files[0]
        files = [file for file in folder.rglob("*") if file.is_file()]
        manifest = ModelManifest(
            weights=str(weights.relative_to(folder)),
            files={str(file.relative_to(folder)): store.describe(file) for file in files},
        )
        write_atomically(folder / store.MANIFEST, manifest.model_dump_json(indent=1))
        store.refusal_file(self.home, candidate).unlink(missing_ok=True)
        return Model(candidate, folder, weights)

    def _download(self, candidate: Candidate, folder: Path) -> None:
        # Every file is looked up first, so that a refusal costs no download.
        remote: list[RemoteFile] = []
        from_npm: list[str] = []
        for name in candidate.files:
            try:
                remote.append(self._hub.look_up(candidate.repo, name))
            except DownloadRefused as refusal:
                if not (candidate.npm and name.startswith("voices/")):
                    raise
                if not shutil.which("npm"):
                    lack = f"its other source, {candidate.npm}, needs npm to be installed"
                    raise DownloadRefused(f"{refusal}, and {lack}") from None
                from_npm.append(name)
        folder.mkdir(exist_ok=True)
        self._check_disk_space(candidate, sum(file.size for file in remote), folder)
        for file in remote:
            with self.reporter.progress(Path(file.name).name, file.size) as report:
                self._hub.download(file, folder, report)
        if candidate.npm and from_npm:
            self.reporter.note(f"{candidate.role}: taking the voices from {candidate.npm} on npm.")
            take_from_npm(candidate.npm, from_npm, folder)

    def _check_disk_space(self, candidate: Candidate, size: int, folder: Path) -> None:
        free = shutil.disk_usage(folder).free
        have = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        needed = size * (2 if candidate.convert else 1) - have
        if needed > free:
            raise UserError(
                f"{candidate.name} needs {needed / 1e9:.1f} GB, and {self.home.models} has "
                f"{free / 1e9:.1f} GB free. Make room, or set INGLENOOK_MODELS to another folder."
            )
        self.reporter.note(
            f"{candidate.role}: fetching {candidate.name}, {size / 1e6:,.0f} MB "
            f"({free / 1e9:,.1f} GB free)."
        )

    def _convert(self, candidate: Candidate, source: Path, folder: Path) -> Path:
        self.reporter.note(f"{candidate.role}: converting {candidate.name}.")
        folder.mkdir()
        # Imported only when needed: the converters pull in large libraries.
        converter = importlib.import_module(f"common.models.convert_{candidate.convert}")
        with Model(candidate, source, source / candidate.files[0]).loading():
            weights: Path = converter.convert(source, folder)
        return weights
