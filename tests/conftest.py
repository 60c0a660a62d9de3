import shutil

import pytest

from common.home import Home
from tests.support.loopback import LlmServer

pytest_plugins = ["tests.support.fixtures"]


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
