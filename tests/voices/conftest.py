import pytest

from harness.stack import all_ready, restore_voices
from tests.support.loopback import LlmServer
from tests.support.page import STORY_TOKENS
from tests.support.stack import Stack
from tests.voices import house as houses


@pytest.fixture(scope="session")
def tiny():
    if not all(houses.python_of(extra).exists() for extra in ("omni", "rvc", "kokoro")):
        pytest.exit("Run `make test-voices`, which builds the environments.", returncode=1)
    return houses.tiny_models()


@pytest.fixture(scope="session")
def _house(tiny, tmp_path_factory):
    with LlmServer() as llm, Stack(tmp_path_factory.mktemp("house")) as stack:
        llm.tokens = STORY_TOKENS[:11]
        stack.home.config_file.write_text(houses.settings(llm__url=llm.url))
        houses.add_voices(stack)
        yield stack.up()
        assert stack.outside.requests == []


@pytest.fixture
async def house(_house):
    """Every link is up and in use."""
    await all_ready(_house.home)
    await restore_voices(_house.home)
    for streak in _house.home.runtime.glob("*.streak"):
        streak.unlink(missing_ok=True)
    return _house


@pytest.fixture
def fresh(tiny, tmp_path, llm):
    """A home that is not yet up."""
    with Stack(tmp_path, INGLENOOK_LLM__URL=llm.url) as stack:
        yield stack
