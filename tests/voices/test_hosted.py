"""A family's voice on a box that has no torch, spoken by its host."""

import asyncio

from common.config.writer import set_keys
from common.hosts.keys import KeyPair
from common.speech.voice_library import VoiceLibrary
from tests.support import recordings
from tests.support.loopback import free_port
from tests.support.stack import Stack
from tests.support.waiting import until
from tests.voices import house as houses


async def test_the_host_is_given_each_voice_and_speaks_in_it(fresh, tmp_path_factory):
    port, services = free_port(), ["tts_omni"]
    with Stack(tmp_path_factory.mktemp("host")) as host:
        door = {"services": services, "allow": [KeyPair.of(fresh.home).public], "port": port}
        keys = {f"host__{key}": value for key, value in door.items()}
        host.home.config_file.write_text(houses.settings(host__listen="127.0.0.1", **keys))
        host.json("up", "--detach")
        entry = {"address": f"127.0.0.1:{port}", "key": KeyPair.of(host.home).public}
        fresh.configure('voice.chain = ["omni", "piper"]')
        set_keys(fresh.home.config_file, {"hosts.den": entry | {"services": services}})
        fresh.up()
        assert "tts_omni" not in fresh.services()

        recording = recordings.save(fresh.home.data / "mum.m4a", recordings.spoken())
        fresh.json("voice", "add", "mum", recording, "--agreed")
        fresh.json("voice", "use", "mum")
        async with asyncio.timeout(120):
            while fresh.json("say", "Good morning.")[0]["voice"] != "omni":  # noqa: ASYNC110
                await asyncio.sleep(2)
        assert fresh.json("ask", "What time is it?")[0]["voice"] == "omni"

        fresh.json("voice", "design", "gran", "an elderly British woman")
        await until(lambda: VoiceLibrary(host.home).names() == ["gran", "mum"])
        fresh.json("voice", "remove", "gran")
        await until(lambda: VoiceLibrary(host.home).names() == ["mum"])
    assert fresh.json("ask", "What time is it?")[0]["voice"] == "piper"
