import shutil

import pytest

from common.config.settings import Config, LlmSection
from common.models import store
from common.network.llm_client import open_llm
from common.storage.home import Home
from services.brain.understanding.intents import IntentClassifier
from tests.support.loopback import LlmServer, OnlineServer
from tests.support.talk import Talk

pytest_plugins = [
    "tests.support.chromium",
    "tests.support.fixtures",
    "tests.support.parallel",
    "tests.support.tablets",
]


@pytest.fixture
def home(tmp_path):
    """An empty home with an empty model cache, in which nothing is running."""
    home = Home.at(tmp_path, tmp_path / "models")
    home.runtime.mkdir()
    yield home
    shutil.rmtree(home.runtime)


@pytest.fixture
def llm():
    with LlmServer() as server:
        yield server


@pytest.fixture
def outside():
    with OnlineServer() as server:
        yield server


@pytest.fixture(scope="session")
def intents():
    """With the real sentence encoder, which the Makefile fetches."""
    home = Home.from_env()
    return IntentClassifier(home, store.require("encoder", home, Config()))


@pytest.fixture
async def talk(home, llm, intents):
    """A conversation with the brain alone, whose model is `llm`."""
    section = LlmSection(url=llm.url, api_key="secret", context=8192)
    async with open_llm(home, section) as http:
        yield Talk(home, http, section, intents)
