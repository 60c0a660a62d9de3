"""Lining the reply up with the microphone."""

import numpy as np
import pytest

from common.audio import MIC_RATE, VAD_WINDOW, VOICE_RATE, from_pcm, to_pcm
from common.protocol import Played, ReplyAudio
from services.gateway.session.microphone import MicrophoneInput
from services.gateway.turn.handsfree.played_track import PlayedTrack


def sweep(rate):
    time = np.arange(rate) / rate
    return np.sin(2 * np.pi * (200 + 900 * time) * time).astype(np.float32) / 2


@pytest.fixture
def track():
    track = PlayedTrack()
    track.add(ReplyAudio(1, 0, to_pcm(sweep(VOICE_RATE))))
    return track


def window(track, moment):
    return from_pcm(track.during(moment, VAD_WINDOW))


def test_it_follows_the_first_report_through_the_jitter_of_later_ones(track):
    began, wanted = 50_000, np.pad(sweep(MIC_RATE), (VAD_WINDOW, 0))
    assert track.is_starting
    for step, at in enumerate(range(-VAD_WINDOW, 15_000, VAD_WINDOW)):
        if not step % 3:
            ahead = 1600 + step * VAD_WINDOW
            track.report(1, ahead * 3 // 2, began + ahead + (300 if step % 2 else 0))
        expected = wanted[at + VAD_WINDOW :][:VAD_WINDOW]
        assert window(track, began + at) == pytest.approx(expected, abs=0.02)


def test_a_pause_is_silent_and_the_rest_lines_up_afresh(track):
    track.report(1, 2400, 1600)
    track.pause(2000)
    track.report(1, 3600, 2400)
    assert track.during(3200, VAD_WINDOW) == b""
    track.resume()
    track.report(1, 4800, 20_800)
    assert not window(track, 19_400).any()
    assert window(track, 20_800) == pytest.approx(sweep(MIC_RATE)[3200:3712], abs=0.01)


def test_a_brief_gap_in_playback_is_followed_if_the_reports_are_exact(track):
    track.report(1, 2400, 1600, is_exact=True)
    track.report(1, 4800, 3520, is_exact=True)
    assert window(track, 3520) == pytest.approx(sweep(MIC_RATE)[3200:3712], abs=0.01)


def test_it_goes_silent_when_the_reports_stop(track):
    track.report(1, 2400, 1600)
    assert track.during(3000, VAD_WINDOW)
    assert not track.during(6000, VAD_WINDOW)


def test_audio_that_is_gathered_comes_whole_and_in_order():
    microphone, frames = MicrophoneInput(MIC_RATE), [bytes([n, 0]) * 320 for n in range(20)]
    given = [microphone.feed(one).pcm for one in frames if not microphone.buffer(one)]
    assert len(given) == 2
    assert b"".join([*given, microphone.feed().pcm, microphone.flush().pcm]) == b"".join(frames)


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100, 48_000])
def test_a_report_is_placed_to_the_sample_at_any_rate(rate):
    microphone = MicrophoneInput(rate)
    microphone.skip(bytes(2 * rate))
    given = sum(len(microphone.feed(bytes(2 * rate // 50)).pcm) // 2 for _ in range(50))
    placed = microphone.locate(Played(turn=1, samples=1, mic_offset=rate + rate * 9 // 10))
    assert given + placed.ahead == 0.9 * MIC_RATE
    for offset in (None, 10**12):
        assert (
            given + microphone.locate(Played(turn=1, samples=1, mic_offset=offset)).ahead == 16_000
        )
