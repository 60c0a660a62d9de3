"""Downloads files from the model hub, and from npm."""

import re
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import huggingface_hub as hub
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from common.models.store import describe
from common.runtime.errors import UserError

_REFUSALS = (401, 403, 404)
_NPM_TIMEOUT_S = 600
# A mirror may be slow to send the first byte of a file that it has yet to cache.
_TIMEOUT = httpx.Timeout(max(60, hub.constants.HF_HUB_DOWNLOAD_TIMEOUT), connect=10)


class DownloadRefused(UserError):
    """Raised when the source will not give this model. Another candidate may do."""


class SourceUnreachable(UserError):
    """Raised when the source gave no proper answer. The same model may come next time."""


@dataclass(frozen=True)
class RemoteFile:
    """A file on the model hub."""

    repo: str
    name: str
    size: int
    etag: str  # the SHA-256, for a large file


class Hub:
    """A client for the model hub that resumes interrupted downloads, as the hub's own does not."""

    def __init__(self) -> None:
        self._endpoint = hub.constants.ENDPOINT
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        self._http = httpx.Client(headers=headers, timeout=_TIMEOUT, follow_redirects=True)

    def list_files(self, repo: str) -> list[str]:
        with self._translating_errors(repo):
            response = self._http.get(f"{self._endpoint}/api/models/{repo}").raise_for_status()
        return [file["rfilename"] for file in response.json()["siblings"]]

    def look_up(self, repo: str, name: str) -> RemoteFile:
        with self._translating_errors(f"{name} of {repo}"):
            response = self._http.head(hub.hf_hub_url(repo, name)).raise_for_status()
        # The checksum is on the hub's redirect, and not on the storage server's answer.
        linked = (step.headers.get("x-linked-etag") for step in response.history)
        etag = next(filter(None, linked), response.headers.get("etag", ""))
        size = int(response.headers["content-length"])
        return RemoteFile(repo, name, size, re.sub(r"\W", "", etag))

    def download(self, file: RemoteFile, folder: Path, report: Callable[[int], None]) -> None:
        target, what = folder / file.name, f"{file.name} of {file.repo}"
        if not target.resolve().is_relative_to(folder.resolve()):
            raise DownloadRefused(f"{file.repo} lists a file outside itself: {file.name}")
        if target.exists() and _is_whole(target, file):
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        part = target.with_name(f"{target.name}.{file.etag[:16]}.part")
        part.touch()
        if part.stat().st_size < file.size:
            with self._translating_errors(what):
                self._append(file, part, report)
        if not _is_whole(part, file):
            part.unlink()
            raise SourceUnreachable(f"{what} arrived damaged. Run the command again.")
        part.replace(target)

    def _append(self, file: RemoteFile, part: Path, report: Callable[[int], None]) -> None:
        have = part.stat().st_size
        url = hub.hf_hub_url(file.repo, file.name)
        headers = {"Range": f"bytes={have}-"} if have else {}
        with self._http.stream("GET", url, headers=headers) as response:
            resumed = response.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
            with part.open("ab" if resumed else "wb") as out:
                for block in response.iter_bytes():
                    out.write(block)
                    report(out.tell())

    @contextmanager
    def _translating_errors(self, what: str) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            if isinstance(error, httpx.HTTPStatusError):
                cause = f"HTTP {error.response.status_code}"
                if error.response.status_code in _REFUSALS:
                    raise DownloadRefused(f"the hub refused {what} ({cause})") from None
            raise SourceUnreachable(
                f"Could not fetch {what} from {self._endpoint} ({cause}). Check the connection "
                "and run the command again: the download carries on from where it stopped."
            ) from None


def take_from_npm(package: str, names: Sequence[str], folder: Path) -> None:
    """Copies files out of a package's archive. None of its code is run."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        command = ["npm", "pack", "--silent", "--ignore-scripts", "--no-update-notifier", package]
        try:
            subprocess.run(
                command, cwd=scratch, capture_output=True, check=True, timeout=_NPM_TIMEOUT_S
            )
        except subprocess.SubprocessError:
            raise SourceUnreachable(
                f"`npm pack {package}` failed. Check the connection, and run the command again."
            ) from None
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            for name in names:
                member = archive.extractfile(f"package/{name}")
                assert member is not None, "the catalogue lists only regular files"
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(member.read())


def _is_whole(path: Path, file: RemoteFile) -> bool:
    if path.stat().st_size != file.size:
        return False
    return not re.fullmatch("[0-9a-f]{64}", file.etag) or describe(path).sha256 == file.etag
