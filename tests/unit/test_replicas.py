"""Sharing work among machines, and the settings that name them."""

import random
import time
from contextlib import ExitStack

import pytest

from common.config.integrations import HostEntry
from common.config.reader import load_config
from common.config.settings import Config
from common.config.writer import remove_key, set_keys
from common.hosts.audio_upload import UploadedWindows
from common.hosts.keys import KeyPair
from common.hosts.load_balancer import LoadBalancer
from common.hosts.pool import Host
from common.messages import Priority
from common.messages.host import KeepVoices, PutVoiceFile
from common.messages.stt import Transcribe
from common.runtime.errors import UserError
from common.speech.voice_library import FamilyVoice, VoiceLibrary
from services.host.voice_mirror import VoiceMirror

ENTRY = {"address": "127.0.0.1", "key": "0" * 64, "services": ["stt", "tts_omni"]}


def order_of_work(home, jobs, priority=Priority.URGENT, **entry):
    host, load, order = Host(home, "den", HostEntry(**ENTRY, **entry)), LoadBalancer(), ""
    with ExitStack() as in_hand:
        for _ in range(jobs):
            place = load.rank([None, host])[0]
            in_hand.enter_context(load.working(place, priority))
            order += "H" if place else "b"
    return order


def test_each_job_goes_where_there_is_least_work(home):
    assert order_of_work(home, 4) == "HbHb"
    assert order_of_work(home, 4, speed=3) == "HHHb"
    assert order_of_work(home, 4, speed=0.4) == "bbHb"
    assert order_of_work(home, 3, Priority.BACKGROUND) == "HHH"


def test_audio_that_was_sent_ahead_is_not_sent_again_and_is_forgotten(monkeypatch):
    box, host, request = (
        UploadedWindows(25),
        UploadedWindows(30),
        Transcribe(pcm=random.randbytes(100_000)),
    )
    for end in (box, host):
        end.add(request.pcm[:98_304])
    short = box.shorten(request)
    assert len(short.pcm) + len(short.digests) < 3_000
    assert host.restore(short) == request
    later = time.monotonic() + 31
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert box.shorten(request).pcm == request.pcm
    host.expire()
    with pytest.raises(UserError, match="no longer has"):
        host.restore(short)


def test_a_hosts_copies_stay_in_their_folder_and_follow_the_box(home):
    mirror, mum = VoiceMirror(home), FamilyVoice(name="mum", stamp="a" * 16)
    for stamp, path in ((mum.stamp, "../x"), (mum.stamp, "/x"), ("", "mum.json")):
        with pytest.raises(UserError):
            mirror.write_file(PutVoiceFile(stamp=stamp, path=path, offset=0, data=b"x"))
    for offset, data in ((0, b"ab"), (2, b"c")):
        mirror.write_file(PutVoiceFile(stamp=mum.stamp, path="clone/x", offset=offset, data=data))
    mirror.keep_only(KeepVoices(voices=[mum]))
    file = VoiceLibrary(home).folder(VoiceLibrary(home).get("mum")) / "clone/x"
    assert file.read_bytes() == b"abc"
    mirror.keep_only(KeepVoices(voices=[]))
    assert (mirror.stamps(), file.exists()) == ([], False)


def test_a_voice_that_only_a_host_has_is_in_the_chain_but_is_not_started_here():
    config = Config.model_validate({"hosts": {"den": ENTRY}})
    assert config.chain == ["omni", "kokoro", "piper"]
    assert "tts_omni" not in config.services and "stt" in config.services
    assert not {"bridge", "host"} & set(Config().services)


@pytest.mark.parametrize(
    "text", ["", '# mine\r\nhome.place = "Leeds"\r\n', '# mine\n[home]\nplace = "Leeds"']
)
def test_hosts_come_and_go_from_the_file_and_leave_the_rest(home, text):
    home.config_file.write_bytes(text.encode())
    before = load_config(home.config_file)
    for name in ("den", "Big PC"):
        set_keys(home.config_file, {f"hosts.{name}": ENTRY})
    assert load_config(home.config_file).hosts["Big PC"].address == "127.0.0.1:8444"
    for name in ("den", "Big PC"):
        remove_key(home.config_file, f"hosts.{name}")
    assert load_config(home.config_file) == before
    assert home.config_file.read_bytes().startswith(text.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[mcp]\nurl = "http://x/hush"', "mcp.url must be in a section of its own"),
        ('[mcp.home]\nurl = "http://x"\ntoken = "hush"', "list the tools"),
        ('[mcp.home]\nallow = ["*"]\ntoken = "hush"', "either its url or its command"),
        ('[mcp.home]\nurl = "x:8123/hush"\nallow = "*"', "give a url such as"),
        ('[mcp.home]\ntokn = "hush"', "did you mean mcp.home.token"),
        ('[mcp.home]\ntoken = "hush\\nX: y"', "on one line"),
        ('[mcp."a/b"]\nurl = "http://x"\nallow = "*"', "name it with"),
        ('[hosts.den]\naddress = "x"\nservices = ["stt"]', "hosts.den.key is missing"),
        ('bridge.allow = ["0.0.0.0/0"]', "has no password"),
        ('bridge.allow = ["homeassistant.local"]', "give addresses or networks"),
        ('bridge.satellites.hall = "http://x/y"', "give an address and a port"),
        ('host.services = ["gateway"]', "host.services cannot be 'gateway'"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_quoted(home, text, cause):
    home.config_file.write_text(text)
    with pytest.raises(UserError, match=cause) as refusal:
        load_config(home.config_file)
    assert "hush" not in str(refusal.value)


def test_a_stored_key_keeps_its_meaning_and_a_damaged_one_is_named(home):
    assert KeyPair.of(home) == KeyPair.of(home)
    file = home.data / "keys" / "home.key"
    assert file.stat().st_mode & 0o077 == 0
    # RFC 7748's first key pair.
    file.write_bytes(
        bytes.fromhex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a")
    )
    assert (
        KeyPair.of(home).public
        == "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"
    )
    assert KeyPair.of(home).derive("satellite Shed") == "a304ecf6b0c25cd55983f652894ccdfc"
    file.write_bytes(b"short")
    with pytest.raises(UserError, match="is damaged"):
        KeyPair.of(home)
