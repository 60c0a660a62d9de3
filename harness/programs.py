"""Finds the external programs that the tests need. Run as a script, it installs them."""

import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress

# The first has no window or toolbar to draw, so it takes less of the cores.
_CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_DEBIAN_PACKAGES = {
    _CHROMIUMS[0]: "chromium-headless-shell",
    "npm": "npm",  # for the page's lint, and Kokoro's voices if the hub withholds them
    "openssl": "openssl",
    "systemd-analyze": "systemd",
    "docker-compose": "docker-compose",
}
_PATH = f"{os.environ.get('PATH', '')}:/usr/bin"  # where Debian's go


def find_chromium() -> str | None:
    """None stands for Playwright's own."""
    return next(filter(None, (shutil.which(name, path=_PATH) for name in _CHROMIUMS)), None)


def _can_install_debian_packages() -> bool:
    with suppress(OSError):
        return os.geteuid() == 0 and platform.freedesktop_os_release()["ID"] == "debian"
    return False


def _run(*command: str) -> None:
    print(*command, flush=True)
    quietly = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run(command, check=True, env=quietly)


def main() -> None:
    missing = [
        package for name, package in _DEBIAN_PACKAGES.items() if not shutil.which(name, path=_PATH)
    ]
    if missing and _can_install_debian_packages():
        with suppress(subprocess.CalledProcessError):  # it has said why; what is there may do
            _run("apt-get", "update", "-qq")
            _run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing)
    if not find_chromium():
        _run(sys.executable, "-m", "playwright", "install", "--only-shell", "chromium")


if __name__ == "__main__":
    main()
