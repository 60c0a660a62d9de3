import pytest

from tests.support.radio import RadioServer, outside_streams
from tests.support.talk import table

TRACKS = ["Abba/Gold/2 Waterloo.mp3", "Abba/Gold/10 S.O.S.FLAC", "Björk/Jóga.ogg", "Abba/cover.jpg"]


@pytest.fixture
def radio(talk, home):
    for track in (*TRACKS, "Abba/._hidden.mp3"):
        (home.data / "music" / track).parent.mkdir(parents=True, exist_ok=True)
        (home.data / "music" / track).touch()
    with RadioServer() as radio:
        talk.web.streams = outside_streams(radio)
        stations = {"BBC Radio 4": "live", "Dead FM": "missing", "Jazz Café": "list.pls"}
        radio.settings = [
            *("media.enabled = true", 'media.folder = "data/music"'),
            *(f'media.stations."{name}" = "{radio.url}/{path}"' for name, path in stations.items()),
        ]
        talk.configure(online=radio.settings)
        yield radio


def playing(talk):
    return talk.device_state.ongoing.media


@pytest.mark.parametrize("words", ["Play some music", "Play some jazz.", "Play Baby Shark."])
async def test_it_is_off_until_it_is_turned_on(talk, words):
    assert "are off" in await talk.reply(words)
    assert playing(talk) is None


@pytest.mark.parametrize("words", ["Play a game with me.", "Can I play Zelda?", "Play a joke."])
async def test_other_playing_reaches_the_model(talk, words):
    assert await talk.route(words) == "llm"


async def test_the_households_own_music(talk, radio):
    for words, said in table("""
        Play something by ABBA => Playing Waterloo, from Abba.
        Turn it down => Volume 5.
        Too quiet! | That's too loud. => Volume 5.
        Next => Playing S.O.S, from Abba.
        What's playing? => This is S.O.S, from Abba.
        Do you know who sings this song? => This is S.O.S, from Abba.
        Set the volume to 11 => The volume goes from 1 to 10.
        Pause | Play => Okay.
        Skip this song and play the next one => That was the last track.
        Play Joga by Bjork => Playing Jóga, from Björk.
        Play Mozart => I can't find Mozart.
    """):
        assert await talk.reply(words) == said
    assert (playing(talk).source, playing(talk).volume) == (TRACKS[2], 5)
    assert radio.requests == []


async def test_the_owners_stations_and_a_dead_one(talk, radio):
    assert await talk.reply("Play Radio Four") == "Playing BBC Radio 4."
    before = playing(talk)
    assert await talk.reply("Play Dead FM") == "Sorry, I can't get Dead FM just now."
    assert playing(talk) == before
    assert await talk.reply("Next station") == "Playing Jazz Café."


async def test_search_is_off_until_it_is_turned_on_and_passes_over_a_private_address(talk, radio):
    assert await talk.reply("Play some reggae") == "I can't find reggae."
    search = ["online.radio = true", f'online.radio_url = "{radio.url}"']
    talk.configure(online=[*radio.settings, *search])
    await talk.ask("Play some reggae", commit=False)
    assert radio.requests == []
    radio.listings = [
        {"name": "Trap", "url_resolved": "http://inside.test/live"},
        {"name": "Segments", "url_resolved": "http://outside.test/live", "hls": 1},
        {"name": "Roots\nFM", "url_resolved": "http://outside.test/live"},
    ]
    assert await talk.reply("Play some reggae") == "Playing Roots FM."
    assert playing(talk).kind == "found"
    assert [one.headers["host"] for one in radio.requests if one.path == "/live"] == [
        "outside.test"
    ]


async def test_no_address_is_taken_from_a_person_or_a_page(talk, radio):
    assert "can't find" in await talk.reply(f"Play {radio.url}/live")
    assert radio.requests == []


@pytest.mark.parametrize("stop", ["Stop", "Shut up!", "Shush."])
async def test_stop_takes_the_ring_then_the_speech_then_the_music(talk, radio, stop):
    await talk.reply("Play Abba | Timer for 5 seconds")
    talk.wait(seconds=5)
    taken = []
    for talk.interrupted in (True, True, False):
        taken.append((await talk.ask(stop)).action)
    assert taken == ["timer.stop", "control.stop", "media.stop"]


async def test_a_touch_that_comes_twice_skips_one_track(talk, radio):
    await talk.ask("Play Abba")
    stamp = playing(talk).stamp
    for _ in range(2):
        await talk.touch("media.next", stamp=stamp)
    assert (playing(talk).source, playing(talk).state) == (TRACKS[1], "playing")
