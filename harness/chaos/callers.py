"""Makes OpenAI and Wyoming requests to the bridge during each turn of a chaos run."""

import random

import openai
from wyoming.asr import Transcript
from wyoming.client import AsyncClient

from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from inglenook.clients import gateway_url

SETTINGS = {
    "INGLENOOK_BRIDGE__OPENAI": "true",
    "INGLENOOK_BRIDGE__WYOMING": "true",
    "INGLENOOK_BRIDGE__WYOMING_PORT": "0",
}
_RETRIES = 8  # the SDK's own, which then span a start of the whole home


async def ask_by_openai(home: Home, token: str) -> list[str]:
    """Sends a background job, which waits in the bridge during the fault. Returns any errors."""
    question, answer = _sum()
    url = f"{gateway_url(home)}/v1"
    async with openai.AsyncOpenAI(base_url=url, api_key=token, max_retries=_RETRIES) as sdk:
        try:
            completion = await sdk.chat.completions.create(
                model="inglenook", messages=[{"role": "user", "content": question}]
            )
        except openai.APIError as error:
            return [f"the batch job failed: {error}"]
    text = completion.choices[0].message.content or ""
    return [] if text.count(answer) == 1 else [f"the batch job was told {text!r}"]


async def ask_by_wyoming(home: Home) -> list[str]:
    """Checks Wyoming once every service is back, since its clients never retry."""
    question, answer = _sum()
    try:
        async with AsyncClient.from_uri(ProcessRecord.read(home, "bridge").url or "") as client:
            await client.write_event(Transcript(question).event())
            event = await client.read_event()
    except OSError as error:
        return [f"Wyoming did not come back: {error}"]
    return [] if event and answer in event.data["text"] else [f"Wyoming answered {event}"]


def _sum() -> tuple[str, str]:
    number = random.randint(101, 300)
    return f"What is {number} times 3?", str(number * 3)
