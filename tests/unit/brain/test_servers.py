"""What the owner's own server may do, against scripted ones."""

import asyncio
import json
import threading

import pytest

from common.bus.requester import RequestFailed
from common.config.settings import LlmSection
from common.messages.brain import Think
from common.network.llm_client import open_llm
from tests.support.loopback import LlmServer
from tests.support.talk import Talk
from tests.support.waiting import until


class OllamaServer(LlmServer):
    def reset(self):
        super().reset()
        self.owner, self.models = "library", ["arctic:s", "scripted"]
        self.loads, self.loaded = [], threading.Event()

    def answer(self, request):
        if not request.path.startswith("/api/"):
            return super().answer(request)
        body = json.loads(request.rfile.read(int(request.headers.get("content-length", 0))) or "{}")
        if request.path == "/api/generate":
            self.loads.append(body)
            self.loaded.wait(10)
        kind = "completion" if body.get("model") == "scripted" else "embedding"
        return request.reply(200, json.dumps({"version": "1", "capabilities": [kind]}).encode())


@pytest.fixture
async def ollama(home):
    with OllamaServer() as server:
        async with open_llm(home, section := LlmSection(url=server.url)) as http:
            server.talk = Talk(home, http, section)
            yield server


async def test_ollamas_load_outlasts_its_turn_and_counts_as_progress(ollama, monkeypatch):
    monkeypatch.setattr("services.brain.llm.backend._PROGRESS_S", 0.01)
    first = asyncio.create_task(ollama.talk.ask("Why?"))
    await until(lambda: ollama.loads)
    first.cancel()
    second = asyncio.create_task(ollama.talk.ask("How?"))
    await until(lambda: len(ollama.talk.chunks) > 2)
    ollama.loaded.set()
    assert (await second).text == "Hello there."
    assert [load["model"] for load in ollama.loads] == [ollama.bodies[0]["model"]] == ["scripted"]


async def test_each_warm_up_keeps_ollamas_model_loaded(ollama):
    ollama.loaded.set()
    await ollama.talk.brain.warm_up()
    await ollama.talk.brain.warm_up()
    assert ([load["keep_alive"] for load in ollama.loads], ollama.bodies) == (["10m"] * 2, [])


async def test_an_embedding_model_that_is_listed_first_is_passed_over(talk, llm):
    llm.models = ["text-embedding-nomic", "scripted"]
    await talk.ask("Why?")
    assert llm.bodies[0]["model"] == "scripted"


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("qwen3:4b-instruct", (0.7, 0.8, 20)),
        ("SmolLM2.gguf", (0.2, 0.9, None)),
        ("x", (0.5, 0.9, None)),
    ],
)
async def test_each_model_gets_its_own_sampling(talk, llm, model, settings):
    llm.models = [model]
    await talk.ask("Why?")
    assert tuple(map(llm.bodies[0].get, ("temperature", "top_p", "top_k"))) == settings


async def outcome(talk, question):
    try:
        return (await talk.ask(question)).model_dump_json()
    except RequestFailed as error:
        return str(error)


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500, 503])
async def test_a_servers_error_text_goes_nowhere(talk, llm, caplog, status):
    llm.refuse, llm.refusal_status = lambda _: "the key sk-hush is wrong", status
    told = await outcome(talk, "Why?")
    assert f"HTTP {status}" in told
    assert "sk-hush" not in told + caplog.text


@pytest.mark.parametrize(
    "sent", [b'HTTP/1.0 200 OK\r\n\r\ndata: {"error": "sk-hush"}\n\n', b"sk-hush\r\n\r\n"]
)
async def test_nor_does_one_in_a_stream_or_in_place_of_a_response(talk, llm, sent):
    llm.answer = lambda request: request.wfile.write(sent)
    told = await outcome(talk, "Why?")
    assert ("The language model" in told, "sk-hush" in told) == (True, False)


async def test_a_server_error_that_mentions_tools_leaves_them_on(talk, llm):
    llm.refuse, llm.refusal_status = lambda _: "error parsing tool call", 500
    for _ in range(2):
        await outcome(talk, "Six sevens?")
    assert ["tools" in body for body in llm.bodies] == [True, True]


@pytest.mark.parametrize("character", "\u2028\u2029\x85")
async def test_a_line_separator_in_a_stream_is_only_a_character(talk, llm, character):
    llm.tokens = [f"Cats{character}purr."]
    assert (await talk.reply("Why?")).split() == ["Cats", "purr."]


async def test_answers_wait_for_room_in_a_context_that_they_may_share(talk, llm):
    llm.owner, llm.props = "llamacpp", {"default_generation_settings": {"n_ctx": 1200}}
    llm.tokens, llm.token_s, over, in_flight = ["Cats ", "purr."], 0.05, [], []
    llm.on_request = lambda: in_flight.append(len(llm.bodies) - len(over))

    async def ask():
        over.append(await talk.brain.think(Think(text="Why?", commit=True), lambda _: None))

    await asyncio.gather(*(ask() for _ in range(4)))
    assert (max(in_flight), {answer.text for answer in over}) == (2, {"Cats purr."})


async def test_a_stream_may_have_comments_empty_events_and_no_finish_reason(talk, llm):
    event = json.dumps({"choices": [{"delta": {"content": "Cats purr."}}]})
    stream = f": ping\r\n\r\nid: 1\r\n\r\ndata: {event}\r\n\r\ndata: [DONE]\r\n\r\n"
    llm.answer = lambda request: request.reply(200, stream.encode())
    assert await talk.reply("Why?") == "Cats purr."
