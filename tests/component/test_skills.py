"""The skills through the real socket, gateway, brain and voice."""

import psutil

from common import protocol
from common.audio import from_pcm, level_db
from tests.support.loopback import tool_call
from tests.support.page import add_config


async def test_a_follow_up_outlives_the_brain_and_the_gateway(house):
    async with house.client() as client:
        await client.ask("What is 7x8?")
        doomed = [house.process(name) for name in ("brain", "gateway")]
        for process in doomed:
            process.kill()
        psutil.wait_procs(doomed, 5)
        assert (await client.ask("And times two?")).text == "56 times 2 is 112."


async def test_slower_and_louder_are_heard(house):
    async with house.client() as client:
        usual = await client.ask("Psalm 23:2")
        for request in ("Slower", "Slower", "Louder"):
            await client.ask(request)
        changed = await client.ask("Psalm 23:2")
    assert len(changed.pcm) > 1.1 * len(usual.pcm)
    assert level_db(from_pcm(changed.pcm)) > level_db(from_pcm(usual.pcm)) + 2


async def test_a_search_is_announced_and_then_answered(house, outside):
    house.llm.rounds = [tool_call("web_search", {"query": "koalas"}), ["They nap 20 hours."]]
    frames = []
    add_config(house, f'online.search_url = "{outside.url}"')
    async with house.client() as client:
        await client.send(protocol.Ask(turn=client.new_turn(), text="Any koala news?"))
        while not isinstance(frame := await client.receive(), protocol.End):
            frames.append(frame)
    pieces = [(one.kind, one.text) for one in frames if isinstance(one, protocol.Piece)]
    assert pieces == [("filler", "Let me check."), ("answer", "They nap 20 hours.")]
    assert "checking" in [one.state for one in frames if isinstance(one, protocol.State)]


async def test_a_pronunciation_reaches_the_voice_and_not_the_caption(house):
    house.llm.tokens = ["Hello, Bo."]
    async with house.client() as client:
        plain = await client.ask("Greet him")
        add_config(house, 'home.pronounce.Bo = "Bartholomew the Magnificent of Babylon"')
        grand = await client.ask("Greet him")
        assert "Bartholomew" in house.json("say", "--dry-run", "Bo")[0]["spoken"]
    assert (grand.text, len(grand.pcm) > 2 * len(plain.pcm)) == ("Hello, Bo.", True)


async def test_a_dry_run_goes_on_past_what_cannot_be_done(house, tmp_path):
    (lines := tmp_path / "lines.txt").write_text("Will it rain?\n5 / 0\nWhy?\nFlip a coin")
    rows = house.json("probe", "brain", "--dry-run", "--lines", lines)
    routes = [("weather", False), ("math", False), ("llm", True), ("chance", True)]
    assert ([(row["route"], row["ok"]) for row in rows], house.llm.bodies) == (routes, [])
