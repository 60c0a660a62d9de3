import numpy as np
import pytest
import soundfile

from common.runtime.errors import UserError
from inglenook.eval.hearing.comparison import SttComparison, word_errors
from inglenook.eval.hearing.dataset import LabelledClip, read_folder
from inglenook.eval.hearing.transcribe import TimedTranscript

SAID = "the cat sat on the mat by the back door"


def write(folder, files):
    for name, content in files.items():
        (file := folder / name).parent.mkdir(exist_ok=True)
        if isinstance(content, str):
            file.write_bytes(content.encode())
        else:
            soundfile.write(file, np.full((content * 44100, 2), 0.1), 44100)
    return folder


def contest(models, current, speakers=("Ann",) * 20):
    """Each model has its time, and the numbers of the clips in which it loses two words."""
    clips = [LabelledClip(str(n), who, SAID, b"") for n, who in enumerate(speakers)]
    heard = {
        name: [TimedTranscript(SAID[8:] if n in slips else SAID, ms) for n in range(len(clips))]
        for name, (ms, slips) in models.items()
    }
    return SttComparison(clips, heard, current)


@pytest.mark.parametrize(
    ("said", "heard", "errors"),
    [
        ("SET A TIMER FOR TWENTY-FIVE MINUTES", "Set a timer for 25 minutes.", (0, 7)),
        ("I don’t know", "I don't know!", (0, 3)),
        ("add milk to the list", "Add silk to list, please", (3, 5)),
        ("hello there", "", (2, 2)),
    ],
)
def test_word_errors(said, heard, errors):
    assert word_errors(said, heard) == errors


def test_a_folder_for_each_speaker(tmp_path):
    files = {"Ann/1.WAV": 1, "Ann/1.txt": "\ufeffHello\r\nthere\r\n", "Ann/._1.WAV": "junk"}
    files |= {"Sam/a.flac": 2, "Sam/A.txt.txt": "Bye", "Sam/lost.txt": "Gone"}
    clips = read_folder(write(tmp_path, files), (warnings := []).append)
    assert [(one.speaker, one.text, len(one.pcm)) for one in clips] == [
        ("Ann", "Hello there", 32000),
        ("Sam", "Bye", 64000),
    ]
    assert "lost.txt has no recording" in warnings[0]


def test_a_manifest(tmp_path):
    table = "Ours\r\nFile;Who;Transcript;Age\r\na\\1.wav;Ann;Hi, there;6\r\na/1.wav; ann ;Ho;6\r\n"
    clips = read_folder(write(tmp_path, {"a/1.wav": 1, "Manifest.CSV": table}), pytest.fail)
    assert [(one.speaker, one.text) for one in clips] == [("Ann", "Hi, there"), ("Ann", "Ho")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "has no recordings"),
        ({"1.wav": 1}, "Write what is said in it in .*1.txt"),
        ({"1.wav": 1, "1.txt": "..."}, "has no words"),
        ({"1.wav": "text", "1.txt": "Hi"}, "1.wav is not audio"),
        ({"1.wav": 61, "1.txt": "Hi"}, "1.wav is over 60 s long"),
        ({"manifest.csv": "file,text\n\ngone.wav,Hi"}, "row 3: Could not read"),
    ],
)
def test_a_bad_folder(tmp_path, files, message):
    with pytest.raises(UserError, match=message):
        read_folder(write(tmp_path, files), pytest.fail)


def test_errors_are_pooled_by_speaker():
    figures = contest({"a": (100, [0, 1])}, "a", ["Ann", "Sam", "Sam", "Sam"]).as_json()["models"][
        "a"
    ]
    rates = {who: one["value"] for who, one in figures["speakers"].items()}
    assert (figures["word_errors"]["value"], rates) == (0.1, {"Ann": 0.2, "Sam": 2 / 30})


@pytest.mark.parametrize(
    ("small", "large", "current", "advice"),
    [
        ((100, range(15)), (400, []), "small", "Use large: it makes the fewest"),
        ((100, range(15)), (400, []), "large", "Keep large"),
        ((100, [3]), (400, []), "large", "Use small: it hears about as well"),
        ((100, range(5)), (400, [18, 19]), "small", "Keep small: these recordings do not show"),
    ],
)
def test_the_advice(small, large, current, advice):
    assert contest({"small": small, "large": large}, current).advice[1].startswith(advice)


def test_an_average_does_not_hide_the_youngest():
    speakers = ["Tot"] * 5 + ["Dad"] * 55
    assert contest({"a": (100, range(3)), "b": (400, [])}, "b", speakers).advice[0] == "b"
