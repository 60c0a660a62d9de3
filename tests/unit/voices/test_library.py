from contextlib import closing

import pytest

from common.config.settings import Config
from common.runtime.errors import UserError
from common.speech.voice_library import FamilyVoice, VoiceLibrary, normalise_name
from deploy.environments import requirements
from inglenook.voices.description import as_instruction
from inglenook.voices.sources import CHECKPOINT_FILES, classify_sources
from services.gateway.auth import devices, store


def save(library, earlier, content):
    with library.drafting(earlier) as draft:
        (library.folder(draft) / content).touch()
        if content != "failing":
            library.save(draft)
    return library.get(earlier.name)


def test_a_change_keeps_the_other_parts_and_a_failed_one_leaves_no_trace(home):
    library = VoiceLibrary(home)
    voice = save(library, save(library, FamilyVoice(name="mum"), "clip"), "model")
    assert save(library, voice, "failing") == voice
    files = [file.name for file in (home.data / "voices").glob("*/*")]
    assert sorted(files) == ["clip", "model"]
    library.remove("mum")
    assert [file.name for file in (home.data / "voices").glob("[!.]*")] == []


def test_of_two_changes_at_once_the_later_is_refused(home):
    library = VoiceLibrary(home)
    first = save(library, FamilyVoice(name="mum"), "clip")
    save(library, first, "model")
    with pytest.raises(UserError, match="has just been changed"):
        save(library, first, "other")


def test_a_damaged_voice_is_named_and_its_recording_is_kept(home):
    library = VoiceLibrary(home)
    voice = save(library, FamilyVoice(name="mum"), "clip")
    (file := home.data / "voices" / "mum.json").write_text(file.read_text()[:-3])
    save(library, FamilyVoice(name="dad"), "clip")
    with pytest.raises(UserError, match=r"mum\.json is damaged"):
        library.get("Mum")
    assert (library.folder(voice) / "clip").exists()


@pytest.mark.parametrize("typed", ["../x", "a/b", ".hidden", "", "-x", "a" * 41, "a\0"])
def test_a_name_cannot_leave_the_library(typed):
    with pytest.raises(UserError, match="cannot be a voice's name"):
        normalise_name(typed)


def test_a_name_is_the_same_however_it_is_typed():
    assert normalise_name("  Zoe\u0308’s   GRAN ") == normalise_name("zoë's gran")


@pytest.mark.parametrize(
    ("typed", "instruction"),
    [
        ("female, elderly, british accent", "female, elderly, british accent"),
        (
            "An old British woman with a very low-pitched voice",
            "female, elderly, very low pitch, british accent",
        ),
        ("Middle-aged man; HIGH PITCH", "male, middle-aged, high pitch"),
    ],
)
def test_a_description_may_be_a_plain_phrase(typed, instruction):
    assert as_instruction(typed) == instruction


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("a warm woman", 'not know "warm"'), ("male, female", "both male and female"), (",", "empty")],
)
def test_a_description_that_omnivoice_cannot_take_is_explained(typed, reason):
    with pytest.raises(UserError, match=reason):
        as_instruction(typed)


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (["a.zip"], "Unpack it"),
        (["a.ONNX"], "exported from"),
        (["a.index"], "Give its .pth as well"),
        (["a.wav", "b.mp3"], "one recording"),
    ],
)
def test_files_of_the_wrong_kind_get_their_fix(tmp_path, names, reason):
    for name in names:
        (tmp_path / name).touch()
    with pytest.raises(UserError, match=reason):
        classify_sources([tmp_path / name for name in names])


def test_a_folder_must_hold_omnivoice(tmp_path):
    with pytest.raises(UserError, match=r"has no config\.json"):
        classify_sources([tmp_path])
    for name in CHECKPOINT_FILES:
        (tmp_path / name).write_text('{"model_type": "llama"}')
    with pytest.raises(UserError, match="holds a llama model"):
        classify_sources([tmp_path])


def test_devices_from_before_voices_open_and_are_found_by_name_or_number(home, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(store, "MIGRATIONS", store.MIGRATIONS[:1])
        with closing(devices.Devices(home)) as old:
            tokens = [old.add(name) for name in ("Kitchen", "browser", "browser")]
    with closing(devices.Devices(home)) as now:
        assert now.find(" kitchen") == now.identify(tokens[0])
        assert (now.find("3"), now.voice_of(3)) == (now.identify(tokens[2]), "")
        with pytest.raises(UserError, match=r"Several devices .* 2 \(browser\), 3 \(browser\)"):
            now.find("browser")


def test_only_installed_voices_run_unless_the_chain_is_written_out():
    def services(**sections):
        return Config.model_validate(sections).voice_services

    assert services() == ["tts_kokoro", "tts_piper"]
    assert services(tts_rvc={"python": "p"}) == ["tts_rvc", "tts_kokoro", "tts_piper"]
    assert services(voice={"chain": "rvc, piper"}) == ["tts_rvc", "tts_piper", "tts_kokoro"]


def test_an_environment_has_its_extra_and_a_workers_needs_and_no_more():
    names = " ".join(requirements("rvc"))
    assert all(name in names for name in ("infer-rvc-python", "torch==", "pyzmq", "pydantic"))
    assert not any(name in names for name in ("omnivoice", "xllamacpp", "pytest"))
