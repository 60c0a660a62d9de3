"""Builds a brain with an empty store and no model, to route text with nothing running."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import httpx

from common.config.live import LiveConfig
from common.config.settings import Config
from common.hosts.pool import HostPool
from common.storage.home import Home
from services.brain.engine import Brain
from services.brain.ledger import Ledger
from services.brain.llm.backend import LlmBackend, LlmPool
from services.brain.llm.chat import ChatClient
from services.brain.skill import Skill
from services.brain.skills import SKILLS


@cache
def lone_brain(skills: tuple[Skill, ...] = SKILLS, name: str = "Inglenook") -> Brain:
    root, config = Path(tempfile.mkdtemp()), Config()
    atexit.register(shutil.rmtree, root)
    home = Home.at(root, root)
    home.persona_file.write_text(f"Name: {name}")
    backend = LlmBackend(ChatClient(httpx.AsyncClient(), config.llm), lambda: None)
    live_config = LiveConfig(home, config)
    return Brain(
        skills, LlmPool(backend, HostPool(live_config), config.llm), Ledger(home), live_config
    )
