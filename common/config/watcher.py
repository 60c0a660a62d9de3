"""Watching `config.toml` and the persona for changes.

It is apart from `live.py` because the torch environments import that, and lack `watchfiles`.
"""

import logging
from collections.abc import Callable

from watchfiles import awatch

from common.config.live import LiveConfig

_QUIET_MS = 50  # an editor may save in several steps
_RECHECK_MS = 5_000  # a network or container mount may report no changes

logging.getLogger("watchfiles").setLevel(logging.WARNING)


async def watch_config(live: LiveConfig, on_change: Callable[[], None] = lambda: None) -> None:
    files = (live.home.config_file, live.home.persona_file)
    # Folders are watched, since an editor may replace a file, and it may be a link to another.
    folders = {one.parent for file in files for one in (file, file.resolve())}
    live.home.config_file.parent.mkdir(parents=True, exist_ok=True)
    async for _ in awatch(
        *filter(lambda folder: folder.is_dir(), folders),
        recursive=False,
        step=_QUIET_MS,
        rust_timeout=_RECHECK_MS,
        yield_on_timeout=True,
    ):
        before = live.config(), live.persona()
        live.reload()
        if (live.config(), live.persona()) != before:
            on_change()
