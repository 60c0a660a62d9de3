"""Fetching and finding models, against a scripted hub."""

import os
from contextlib import contextmanager

import huggingface_hub
import pytest

from common.config.settings import Config
from common.models.catalogue import catalogue
from common.models.fetch import Fetcher
from common.runtime.errors import UserError
from tests.support.loopback import HubServer

ROLE = "tts_piper"
BEST, LESSER = catalogue()[ROLE]
WEIGHTS = os.urandom(300_000)


class Notes(list):
    note = list.append

    @contextmanager
    def progress(self, name, size):
        yield lambda _: None


@pytest.fixture
def hub(monkeypatch):
    with HubServer() as server:
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", server.url)
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield server


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def fetcher(home, hub, notes):
    return Fetcher(home, Config(), notes)


def offer(hub, candidate):
    hub.files |= {(candidate.repo, name): WEIGHTS for name in candidate.files}


def test_every_catalogue_entry_states_its_files_size_and_licence():
    entries = [entry for role in catalogue().values() for entry in role]
    assert all(entry.files and entry.size_mb and entry.licence for entry in entries)


def test_a_refusal_falls_through_and_says_so_until_pull_finds_the_best(fetcher, hub, notes):
    offer(hub, LESSER)
    assert fetcher.ensure(ROLE).name == LESSER.name
    assert f"settled for {LESSER.name}, because {BEST.name} could not" in notes[-1]
    offer(hub, BEST)
    hub.requests.clear()
    assert fetcher.ensure(ROLE).name == LESSER.name
    assert hub.requests == []
    assert fetcher.pull(ROLE).name == fetcher.ensure(ROLE).name == BEST.name


def test_when_all_are_refused_the_message_has_the_cause_and_the_fix(fetcher):
    with pytest.raises(UserError, match=r"No tts_piper model.*HTTP 403.*Set tts_piper\.model"):
        fetcher.ensure(ROLE)


def test_a_broken_download_carries_on_from_where_it_stopped(fetcher, hub):
    offer(hub, BEST)
    hub.spoil = lambda body: body[:100_000]
    with pytest.raises(UserError, match="run the command again"):
        fetcher.ensure(ROLE)
    hub.spoil = lambda body: body
    assert fetcher.ensure(ROLE).weights.read_bytes() == WEIGHTS
    assert "bytes=100000-" in [request.headers["range"] for request in hub.requests]


def test_a_download_that_arrives_wrong_is_not_installed(fetcher, hub):
    offer(hub, BEST)
    hub.spoil = lambda body: body[::-1]
    with pytest.raises(UserError, match="arrived damaged"):
        fetcher.ensure(ROLE)
    assert not fetcher.is_settled(ROLE)


@pytest.mark.parametrize(
    ("harm", "fault"), [(lambda file: os.truncate(file, 9), "truncated"), (os.unlink, "missing")]
)
def test_a_damaged_file_is_named_with_no_request_and_pull_repairs_it(fetcher, hub, harm, fault):
    offer(hub, BEST)
    weights = fetcher.ensure(ROLE).weights
    harm(weights)
    hub.requests.clear()
    with pytest.raises(UserError, match=f"{weights.name} is {fault}.*inglenook models pull"):
        fetcher.ensure(ROLE)
    assert hub.requests == []
    assert fetcher.pull(ROLE).weights.read_bytes() == WEIGHTS


def test_a_hub_id_outside_the_catalogue_is_fetched(home, hub, notes):
    hub.files = {("some/one", "m-Q8_0.gguf"): b"large", ("some/one", "m-Q4_K_M.gguf"): b"usual"}
    for name, content in (("some/one", b"usual"), ("some/one:q8", b"large")):
        fetcher = Fetcher(home, Config(llm={"model": name}), notes)
        assert fetcher.ensure("llm").weights.read_bytes() == content


def test_the_owners_folder_is_used_in_place(home, hub, notes, tmp_path):
    fetcher = Fetcher(home, Config(tts_piper={"model": "voice"}), notes)
    with pytest.raises(UserError, match="there is nothing at"):
        fetcher.ensure(ROLE)
    (tmp_path / "voice").mkdir()
    (tmp_path / "voice/mine.onnx").touch()
    with pytest.raises(UserError, match=r"has no mine\.onnx\.json"):
        fetcher.ensure(ROLE)
    (tmp_path / "voice/mine.onnx.json").touch()
    assert fetcher.ensure(ROLE).weights == tmp_path / "voice/mine.onnx"
    assert hub.requests == []


def test_with_no_hub_an_llm_that_the_machine_would_no_longer_choose_still_serves(home, hub, notes):
    earlier = next(one for one in catalogue()["llm"] if one.name == "Qwen/Qwen3-1.7B-GGUF")
    offer(hub, earlier)
    Fetcher(home, Config(llm={"model": earlier.name}), notes).ensure("llm")
    hub.answer = lambda request: request.reply(503)
    assert Fetcher(home, Config(), notes).ensure("llm").name == earlier.name
