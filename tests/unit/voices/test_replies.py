"""What a turn asks of the chain."""

from common.messages.tts import Synthesise
from services.gateway.turn.speaking.text import ReplyText
from tests.support.scene import Scene

STORY = "One two three four. Five six seven eight. Nine ten eleven twelve. And then some more."


def test_each_piece_names_the_backend_of_the_last_even_after_a_restart():
    scene = Scene()
    scene.answers["story"], scene.voice = STORY, "kokoro"
    scene.type("story")
    scene.wait(0.4)
    scene.kill_gateway()
    before = len(scene.requests(Synthesise))
    scene.resume()
    scene.finish()
    backends = [request.not_above for request in scene.requests(Synthesise)]
    assert len(backends) > before
    assert backends == ["", *["kokoro"] * (len(backends) - 1)]
    scene.exchange("hello")
    assert scene.requests(Synthesise)[-1].not_above == ""


def test_a_clone_is_given_whole_sentences_however_the_brain_cut_them():
    chunks = ["Well you see, ", "the moon is held ", "by gravity. ", "It never falls. ", "Bye "]
    script = ReplyText([], whole_sentences=True)
    pieces = [script.write(chunk, ends_piece=True) for chunk in chunks]
    sentence = "Well you see, the moon is held by gravity."
    assert [*pieces, script.end()] == [[], [], [sentence], ["It never falls."], [], ["Bye"]]


def test_a_long_sentence_is_still_cut_at_two_hundred_characters():
    script = ReplyText([], whole_sentences=True)
    pieces = script.write("and so on and on, " * 30 + "it went.") + script.end()
    assert 150 < max(map(len, pieces)) <= 200
