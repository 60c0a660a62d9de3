"""Each tuned path against the plain one that it stands in for, with the real models."""

import numpy as np
import pytest

from common.audio import from_pcm
from common.bus.jobs import Job
from common.bus.requester import Requester
from common.config.persona import Persona
from common.config.settings import Config
from common.messages import Request
from common.messages.brain import LlmState, WarmLlm
from common.messages.tts import Speech, Synthesise
from common.models import store
from common.models.derived import DerivedFiles
from common.network.llm_client import open_llm
from harness.spectra import distance_db, join_steps
from inglenook.eval.words import plain_words
from services.brain.llm import prompt
from services.stt.ctranslate2_runner import CTranslate2Runner
from services.stt.onnx_runner import OnnxRunner
from services.stt.runner import Preprocessor
from services.tts_kokoro.engine import Kokoro
from services.tts_kokoro.phonemiser import Phonemiser

TEXT = "Otters hold hands in the water."


async def voiced(stack, **fields):
    parts = []
    async with Requester(stack.home, "tts_kokoro") as voice:
        parts.append(await voice.call(Synthesise(text=TEXT, **fields), Speech, parts.append))
    return [from_pcm(part.pcm) for part in parts]


async def test_streamed_kokoro_is_near_the_exact_one_with_no_click_or_leading_silence(stack):
    windows, (exact,) = await voiced(stack, stream=True), await voiced(stack, exact=True)
    streamed = np.concatenate(windows)
    assert (len(windows) > 4, len(streamed)) == (True, len(exact))
    assert distance_db(streamed, exact) < 3
    assert max(join_steps(windows[:-1])) < 1.5
    assert np.abs(windows[0][:2000]).max() > 0.01


async def test_exact_kokoro_is_the_published_graph_less_its_silences(stack):
    model = store.require("tts_kokoro", stack.home, Config())
    whole = Kokoro(model.weights, Phonemiser(model.folder, "af_heart")).synthesise(
        TEXT, Job(Request())
    )
    (exact,) = await voiced(stack, exact=True)
    exact = np.trim_zeros(exact, "b")
    start = np.abs(whole).argmax() - np.abs(exact).argmax()
    assert np.corrcoef(whole[start : start + len(exact)], exact)[0, 1] > 0.999
    assert np.abs(np.delete(whole, np.s_[start : start + len(exact)])).max() < 0.01


def test_both_ways_of_running_whisper_agree(stack, speech):
    model = store.require("stt", stack.home, Config())
    preprocessor, clip = Preprocessor(model.weights.parent), np.pad(speech(TEXT), 3000)
    on_onnx = OnnxRunner(DerivedFiles.of(stack.home, model.weights), preprocessor)
    runs = [
        (on_onnx, True),
        (on_onnx, False),
        (CTranslate2Runner(model.weights.parent, preprocessor), True),
    ]
    results = [runner.generate(clip, 30, Job(Request()), short=short) for runner, short in runs]
    for generation in results:
        assert plain_words(preprocessor.tokenizer.decode(generation.tokens)) == plain_words(TEXT)
        assert generation.log_probability == pytest.approx(results[-1].log_probability, abs=0.25)
    assert len(on_onnx.generate(clip, 3, Job(Request()), short=True).tokens) == 3


def test_no_service_had_to_fall_back(stack):
    assert stack.json("status")[0]["warnings"] == []


async def test_each_slot_has_a_context_of_its_own_and_holds_the_system_prompt(stack):
    async with Requester(stack.home, "brain") as brain:
        assert (await brain.call(WarmLlm(), LlmState)).ready
    async with open_llm(stack.home, Config().llm) as llm:
        slots = (await llm.get("http://localhost/slots")).json()
        assert [slot["n_ctx"] for slot in slots] == [1280] * 3
        messages = [prompt.system(Persona()), prompt.question("Why is snow cold?", "")]
        for slot in slots:
            body = {"messages": messages, "max_tokens": 1, "id_slot": slot["id"]}
            assert (await llm.post("chat/completions", json=body)).json()["timings"][
                "prompt_n"
            ] < 20
