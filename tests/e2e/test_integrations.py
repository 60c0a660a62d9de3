"""Each integration with its maker's own client, and the real hearing and voice."""

import asyncio

import openai
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioStop
from wyoming.client import AsyncClient
from wyoming.tts import Synthesize

from common.audio import VOICE_RATE, from_pcm, resample, to_pcm
from harness.speech import transcribe
from inglenook.eval.words import plain_words
from tests.support.hearing import sounds_like
from tests.support.loopback import tool_call
from tests.support.mcp_calls import calls
from tests.support.satellite import Satellite
from tests.support.waiting import until

SENTENCE = "The kettle is on, and tea will soon be ready."


async def test_openais_sdk_has_its_speech_transcribed_back(house):
    async with openai.AsyncOpenAI(base_url=f"{house.url}/v1", api_key=house.token) as sdk:
        sound = await sdk.audio.speech.create(model="tts-1", voice="alloy", input=SENTENCE)
        heard = await sdk.audio.transcriptions.create(model="whisper-1", file=("x", sound.content))
    assert sounds_like(heard.text, SENTENCE)


async def test_wyomings_client_has_its_speech_transcribed_back(house):
    async with AsyncClient.from_uri(house.record("bridge").url) as client:
        await client.write_event(Synthesize(SENTENCE).event())
        sound = [await client.read_event()]
        while not AudioStop.is_type(sound[-1].type):
            sound.append(await client.read_event())
    async with AsyncClient.from_uri(house.record("bridge").url) as client:
        for event in (Transcribe().event(), *sound):
            await client.write_event(event)
        assert sounds_like(Transcript.from_event(await client.read_event()).text, SENTENCE)


async def test_a_satellite_wakes_the_house_and_plays_its_answer(kitchen, speech, tmp_path):
    kitchen.llm.tokens = ["They eat green leaves."]
    async with Satellite(tmp_path, kitchen.satellite_port, own_wake_word=False) as satellite:
        await until(lambda: satellite.all("run-satellite"))
        await asyncio.sleep(1)  # the wake word's model needs some quiet first
        satellite.say(to_pcm(speech("Alexa, what do pandas eat?")))
        (heard,) = await until(lambda: satellite.all("transcript"))
        assert plain_words(heard["text"]) == "what do pandas eat"
        await until(lambda: satellite.all("audio-stop"), 60)
        await until(lambda: satellite.sound_s > 1)
        sound = resample(from_pcm(satellite.take_sound()), 22_050, VOICE_RATE)
    assert sounds_like(await transcribe(kitchen.home, to_pcm(sound)), "they eat green leaves")


async def test_an_mcp_server_is_called_by_voice(house, speech):
    house.llm.tokens = tool_call("mcp_home_turn_on", {"name": "kitchen"})
    async with house.client() as client:
        reply = await client.ask_aloud(to_pcm(speech("Turn on the kitchen lights.")))
    assert (reply.text, [call["tool"] for call in calls(house.mcp_log)]) == ("Done.", ["turn_on"])
