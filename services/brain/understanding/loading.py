"""Loading the classifier off the brain's loop, so that skills answer meanwhile."""

import asyncio

from common.config.settings import Config
from common.models import store
from common.runtime.errors import UserError
from common.storage.home import Home
from services.brain.understanding.intents import Intents


class IntentsLoader:
    def __init__(self, home: Home, config: Config) -> None:
        self.problem: str | None = None  # for the owner
        self._home = home
        self._config = config
        self._loading: asyncio.Task[Intents | None] | None = None

    @property
    def is_loaded(self) -> bool:
        return bool(self._loading and self._loading.done())

    async def get(self) -> Intents | None:
        self._loading = self._loading or asyncio.create_task(asyncio.to_thread(self._load))
        return await asyncio.shield(self._loading)

    def _load(self) -> Intents | None:
        try:
            return Intents(self._home, store.require("encoder", self._home, self._config))
        except UserError as error:
            self.problem = f"The language model is offered no tools. {error}"
            return None
