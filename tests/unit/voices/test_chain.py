import asyncio

import pytest

from common.bus.requester import RequestFailed
from common.lang.en.phrases import PHRASES
from common.messages.tts import SpeechPart, Synthesise
from common.runtime.process_record import ProcessRecord
from common.speech.lengths import length_fault, seconds_of
from tests.support.waiting import until
from tests.unit.voices.conftest import BACKENDS, SENTENCE, sound


async def raises(_):
    raise KeyError


async def hangs(_):
    await asyncio.Event().wait()


def lasts(seconds):
    async def make(_):
        return sound(seconds)

    return make


def fillers(house, device=None):
    made = house.voices.fillers_for(device)
    return {made[text].voice for text in PHRASES.values()}


@pytest.fixture
async def health_checks(house, monkeypatch):
    monkeypatch.setattr("services.gateway.voices.health_checks._POLL_S", 0.02)
    loops = house.health_checks.run_checks(), house.health_checks.run_built_in_fillers()
    tasks = list(map(asyncio.create_task, loops))
    yield
    for task in tasks:
        assert not task.done()
        task.cancel()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (raises, "raised KeyError"),
        (hangs, "took more than"),
        (lasts(0), "made no sound"),
        (lasts(0.4), "made 0.4 s of sound"),
        (lasts(14), "made 14.0 s of sound"),
    ],
)
async def test_each_kind_of_fault_moves_the_piece_down_and_rests_the_backend(house, fault, reason):
    assert await house.backend_for() == "omni"
    house.faults["omni"] = fault
    assert [await house.backend_for(deadline_s=1), await house.backend_for()] == ["rvc", "rvc"]
    house.faults["rvc"] = fault
    assert [await house.backend_for(deadline_s=1), await house.backend_for()] == [
        "kokoro",
        "kokoro",
    ]
    house.faults["kokoro"] = fault
    assert await house.backend_for(deadline_s=1) == "piper"
    assert (house.count("omni"), house.count("rvc")) == (2, 3)
    omni, rvc = house.health_checks.warnings()
    assert "tts_omni is passed over for mum, and is tested again in 180 s" in omni
    assert "tts_rvc is passed over for mum, and is tested again in 120 s" in rvc
    assert reason in omni
    assert reason in rvc


async def test_kokoros_fault_does_not_rest_rvc(house):
    await house.stop("omni")
    house.faults["kokoro"] = raises
    assert await house.backend_for() == "piper"
    house.faults.clear()
    assert await house.backend_for() == "rvc"


@pytest.mark.parametrize(("lead_s", "parts_s"), [(0, [1.5]), (0.5, [1.5]), (9, []), (None, [])])
async def test_rvc_converts_up_to_a_pause_only_for_a_listener_running_dry(house, lead_s, parts_s):
    start, parts = sound(1.48) + bytes(1920) + sound(0.5), []

    async def streams(_):
        house.jobs["kokoro"].emit(SpeechPart(pcm=start))
        await asyncio.sleep(0.3)
        return sound(1)

    house.faults["kokoro"] = streams
    request = Synthesise(
        text=SENTENCE, stream=True, paced=lead_s is not None, lead_s=lead_s or 0, not_above="rvc"
    )
    rest = await house.voices.chain.speak(request, house.mum, parts.append)
    assert [seconds_of(part.pcm) for part in parts] == parts_s
    assert b"".join(part.pcm for part in (*parts, rest)) == start + sound(1)
    assert (rest.voice, rest.continues) == ("rvc", bool(parts_s))


async def test_a_reply_goes_back_up_only_if_the_other_choice_is_silence(house):
    assert await house.backend_for(not_above="kokoro") == "kokoro"
    await house.stop("piper")
    assert await house.backend_for(not_above="piper") == "kokoro"


async def test_with_no_backend_left_the_piece_is_worth_another_try(house):
    for backend in BACKENDS:
        await house.stop(backend)
    with pytest.raises(RequestFailed, match="No voice could speak") as caught:
        await house.backend_for()
    assert caught.value.code == "unavailable"
    assert house.health_checks.warnings() == []


async def test_a_rested_backend_is_tested_after_its_rest_and_never_in_a_turn(house, health_checks):
    house.faults["omni"] = raises
    await house.backend_for()
    house.faults.clear()
    assert fillers(house) == {"rvc"}
    for seconds, house.in_turn in ((179, False), (2, True)):
        house.now += seconds
        await asyncio.sleep(0.2)
        assert (await house.backend_for(), house.count("omni")) == ("rvc", 1)
    house.in_turn = False
    await until(lambda: not house.health_checks.warnings())
    assert (await house.backend_for(), fillers(house)) == ("omni", {"omni"})


async def test_a_turn_stops_a_test_and_is_not_counted_against_the_backend(house):
    stopped = asyncio.Event()

    async def hangs_until_stopped(request):
        try:
            await hangs(request)
        finally:
            stopped.set()

    house.faults["omni"] = hangs_until_stopped
    testing = asyncio.create_task(house.test(every=True))
    await until(lambda: house.count("omni"))
    house.in_turn = True
    await stopped.wait()
    house.faults.clear()
    house.in_turn = False
    assert all(report.ok for report in await testing)


async def test_a_new_process_or_voice_speaks_only_once_it_has_been_loaded(house):
    ProcessRecord.begin(house.home, "tts_omni")
    house.add_voice("dad")
    assert [await house.backend_for(), await house.backend_for(voice="dad")] == ["rvc", "kokoro"]
    await house.test()
    await house.test(voice="dad")
    assert [await house.backend_for(), await house.backend_for(voice="dad")] == ["omni", "omni"]


async def test_a_new_gateway_keeps_to_the_same_backends(house):
    house.faults["omni"] = raises
    await house.backend_for()
    house.faults.clear()
    house.new_gateway(house.devices)
    assert await house.backend_for() == "rvc"


def slowed(house, monkeypatch, backend, seconds):
    """The backend's every piece seems to take that long."""
    clock = type("Clock", (), {"monotonic": staticmethod(lambda: house.now)})
    for module in ("services.gateway.voices.health_checks", "services.gateway.voices.chain"):
        monkeypatch.setattr(f"{module}.time", clock)

    async def slow(request):
        house.now += seconds
        return sound(0.08 * sum(map(str.isalpha, request.text)))

    house.faults[backend] = slow


async def test_a_backend_that_cannot_keep_up_is_passed_over_with_the_reason(house, monkeypatch):
    slowed(house, monkeypatch, "omni", 13.6)
    await house.test(every=True)
    assert await house.backend_for() == "rvc"
    assert "a second of speech takes it 5.0 s" in house.health_checks.warnings()[0]
    await house.test()
    assert "tested again in 360 s" in house.health_checks.warnings()[0]


@pytest.mark.parametrize(("slowest_pace", "backend"), [(4.9, "rvc"), (5.1, "omni")])
async def test_the_owner_may_keep_a_slow_backend(house, monkeypatch, slowest_pace, backend):
    house.new_gateway(house.devices, slowest_pace=slowest_pace)
    slowed(house, monkeypatch, "omni", 13.6)
    (omni, *_) = await house.test(every=True)
    assert (omni.pace, omni.ok) == (5, backend == "omni")
    del house.faults["omni"]
    assert await house.backend_for() == backend


async def test_late_pieces_get_kokoro_tested_and_it_still_speaks_if_piper_cannot(
    house, monkeypatch, health_checks
):
    house.home.config_file.write_text("")
    house.voices.live_config.reload()
    slowed(house, monkeypatch, "kokoro", 5)
    assert [await house.backend_for() for _ in range(3)] == ["kokoro"] * 3
    await until(house.health_checks.warnings)
    assert "tts_kokoro is passed over, and" in house.health_checks.warnings()[0]
    assert await house.backend_for() == "piper"
    await house.stop("piper")
    assert await house.backend_for() == "kokoro"


async def test_each_device_has_its_own_voice_and_fillers(house, health_checks):
    kitchen = house.devices.identify(house.devices.add("Kitchen"))
    house.devices.set_voice(kitchen.id, "bf_emma")
    await until(lambda: sum(one.voice == "bf_emma" for _, one in house.asked) == len(PHRASES))
    assert (fillers(house), fillers(house, kitchen.id)) == ({"omni"}, {"kokoro"})
    house.add_voice("dad")
    house.devices.set_voice(kitchen.id, "dad")
    await until(lambda: fillers(house, kitchen.id) == {"omni"})
    made = {one.text for backend, one in house.asked if backend == "omni" and one.voice == "dad"}
    assert made >= set(PHRASES.values())


async def test_a_voice_that_is_not_there_is_named_while_kokoro_speaks(house):
    house.home.config_file.write_text('voice.name = "Mom"')
    await house.test()
    assert await house.backend_for() == "kokoro"
    assert "There is no voice called mom" in house.health_checks.warnings()[0]


@pytest.mark.parametrize(
    ("text", "seconds", "speed"),
    [
        ("I.", 0.2, 1),
        ("C, A, T.", 3, 1),
        ("你好世界", 6, 1),
        ("Zzzzzzzzzzzz.", 0.3, 1),
        (SENTENCE, 4.5, 0.7),
    ],
)
def test_odd_text_and_a_slow_pace_are_no_fault(text, seconds, speed):
    assert length_fault(text, speed, sound(seconds)) is None


def test_the_pause_after_a_piece_does_not_hide_missing_words():
    assert length_fault("Seven times eight.", 1, sound(0.2) + bytes(24_000))
