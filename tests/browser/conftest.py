import base64
import hashlib
import itertools
from contextlib import AsyncExitStack

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.async_api import async_playwright

from bench.browser import as_microphone, launch

RATE = 48000

# Watches what reaches the speaker, and which microphones are opened.
WATCH = """
window.loudest = 0;
window.tracks = [];
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode) {
    const analyser = connect.call(this, new AnalyserNode(this.context));
    const samples = new Float32Array(analyser.fftSize);
    setInterval(() => {
      analyser.getFloatTimeDomainData(samples);
      window.loudest = Math.max(window.loudest, ...samples);
    }, 40);
  }
  return connect.call(this, target);
};
const devices = navigator.mediaDevices ?? {}; // the blank first page has none
const getUserMedia = devices.getUserMedia?.bind(devices);
devices.getUserMedia = async (constraints) => {
  const stream = await getUserMedia(constraints);
  window.tracks.push(...stream.getTracks());
  return stream;
};
"""


def trust_flag(authority):
    """Chromium then takes a chain that ends in this key, and no other."""
    key = x509.load_pem_x509_certificate(authority.read_bytes()).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
    return f"--ignore-certificate-errors-spki-list={base64.b64encode(digest.digest()).decode()}"


@pytest.fixture
async def new_page(speech, tmp_path):
    """Opens Chromium, whose microphone says `text` each time it is opened."""
    faults, numbers = [], itertools.count()

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    async with AsyncExitStack() as stack:
        playwright = await stack.enter_async_context(async_playwright())

        async def new_page(text="What time is it?", *, allow_microphone=True, trust=None):
            wav = tmp_path / f"microphone-{next(numbers)}.wav"
            flags = as_microphone(wav, speech(text, RATE), RATE, allowed=allow_microphone)
            flags += [trust_flag(trust.authority)] if trust else []
            browser = await stack.enter_async_context(await launch(playwright, flags))
            context = await browser.new_context()
            context.on("weberror", lambda fault: faults.append(fault.error))
            context.on("console", on_console)
            await context.add_init_script(WATCH)
            return await context.new_page()

        yield new_page
    assert faults == []
