"""What the recorder takes from its page."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from inglenook.eval.hearing.dataset import read_folder
from tests.support.recorder import recorder


def test_the_recorder_keeps_only_good_takes(house, tmp_path):
    sound = b"\0\x10\0\xf0" * 8000
    with (
        recorder(house, folder := tmp_path / "voices") as url,
        httpx.Client(trust_env=False) as http,
    ):

        def keep(body=sound, at=url, **query):
            query = {"speaker": "Sam", "text": "What time is it?", "rate": 16000} | query
            return http.post(f"{at}takes", params=query, content=body).status_code

        assert keep(at=url[:-3] + "/") == 404
        assert [keep(speaker="../out"), keep(text="?"), keep(rate=1)] == [400] * 3
        assert [keep(bytes(32000)), keep(sound * 61)] == [400] * 2
        assert list(folder.iterdir()) == []
        assert [keep(), keep(speaker=" sam ")] == [200] * 2
        assert "What time is it?" not in http.get(f"{url}sentences?speaker=SAM").json()
    assert [clip.name for clip in read_folder(folder, pytest.fail)] == [
        "Sam/001.wav",
        "Sam/002.wav",
    ]


def test_a_signal_in_the_middle_of_a_request_ends_it(house, tmp_path):
    def keep_asking(url):
        with httpx.Client(trust_env=False) as http, suppress(httpx.TransportError):
            while http.get(f"{url}sentences?speaker=Sam").is_success:
                answered.set()

    # So many that it is nearly always at work on them.
    (lines := tmp_path / "lines.txt").write_text("What is 12 times 12?\n" * 500)
    answered = threading.Event()
    with ThreadPoolExecutor() as threads, recorder(house, tmp_path, "--lines", lines) as url:
        for _ in range(2):
            threads.submit(keep_asking, url)
        assert answered.wait(30)
