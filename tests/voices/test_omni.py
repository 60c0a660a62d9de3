from common.speech.voice_library import CLIP, VoiceLibrary
from harness.stack import all_ready
from inglenook import Client


def prompts(house, name):
    library = VoiceLibrary(house.home)
    folder = (library.folder(library.get(name)) / CLIP).parent
    return [(file.name, file.stat().st_mtime_ns) for file in folder.glob("prompt-*.pt")]


async def test_the_prompt_is_made_once_and_kokoro_answers_while_the_clone_loads(house):
    (made,) = prompts(house, "mum")
    house.ctl("stop", "tts_omni", "tts_rvc")
    house.ctl("start", "tts_omni", "tts_rvc")
    async with house.client() as client:
        assert (await client.ask("What time is it?")).voice == "kokoro"
        await all_ready(house.home)
        assert house.json("voice", "test")[0]["voice"] == "omni"
        assert (await client.ask("What time is it?")).voice == "omni"
    assert prompts(house, "mum") == [made]


async def test_a_designed_voice_is_cloned_from_then_on_for_one_device(house):
    (owl,) = house.json("voice", "design", "owl", "an elderly British man")
    assert owl["description"] == "male, elderly, british accent"
    token = house.json("token", "Study")[0]["token"]
    house.json("voice", "use", "dad")
    house.json("voice", "use", "owl", "--device", "study")
    try:
        async with Client(house.url, token) as study, house.client() as other:
            voices = [(await one.ask("What time is it?")).voice for one in (study, other)]
            assert (voices, len(prompts(house, "owl"))) == (["omni", "rvc"], 1)
            house.json("voice", "remove", "owl")
            assert (await study.ask("What time is it?")).voice == "rvc"
    finally:
        house.json("voice", "use", "mum")


def test_a_fine_tune_speaks_with_the_base_models_codec(house, tiny):
    (tuned,) = house.json("voice", "add", "tuned", tiny / "fine-tune", "--agreed")
    assert tuned["parts"] == ["fine-tune"]
    assert house.json("voice", "test", "tuned")[0]["voice"] == "omni"
    assert not list(house.home.data.rglob("optimizer.bin"))


def test_a_damaged_checkpoint_is_refused_and_the_clone_goes_on(house, tiny):
    message = house.refusal("voice", "add", "broken", tiny / "cut-short", "--agreed")
    assert "OmniVoice cannot use it" in message
    assert "broken" not in VoiceLibrary(house.home).names()
    assert house.json("ask", "What time is it?")[0]["voice"] == "omni"
