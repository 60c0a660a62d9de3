"""The homes with real models, and real speech to put to them."""

import pytest

from tests.support.fixtures import bridge_settings, settle
from tests.support.loopback import LlmServer
from tests.support.speech import kokoro_says, steady_piper
from tests.support.stack import CONFIG, Stack


@pytest.fixture(scope="session")
def speech():
    return kokoro_says


@pytest.fixture(scope="package")
def _stack(tmp_path_factory):
    # Characters that a config file or a shell might trip on.
    with Stack(tmp_path_factory.mktemp("Ann's 100% home; é")) as stack:
        # On a slow or busy machine, Piper would otherwise take Kokoro's place for later tests.
        stack.home.config_file.write_text(f"{CONFIG}voice.slowest_pace = 100\n")
        yield stack.up()


@pytest.fixture
def stack(_stack):
    """A home as users get it, but for the size of its language model."""
    settle(_stack)
    return _stack


@pytest.fixture(scope="package")
def _house(tmp_path_factory):
    """Silero, the wake word, Whisper and Piper, with the bridge on and a scripted model."""
    root = tmp_path_factory.mktemp("house")
    with LlmServer() as llm, Stack(root) as stack:
        stack.llm = llm
        stack.configure(f"""
            voice.chain = ["piper"]
            tts_piper.model = "{steady_piper(root)}"
            llm.url = "{llm.url}"
            {bridge_settings(stack)}
        """)
        yield stack.up().open_to_the_house()
