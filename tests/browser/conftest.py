import shutil
from contextlib import AsyncExitStack

import numpy as np
import pytest
import soundfile
from playwright.async_api import async_playwright

RATE = 48000
FLAGS = [
    "--use-fake-device-for-media-stream",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
]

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


@pytest.fixture
async def new_page(speech, tmp_path):
    """Opens Chromium, whose microphone says `text` each time it is opened."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "The browser tests need Chromium on PATH."
    faults = []
    async with AsyncExitStack() as stack:
        playwright = await stack.enter_async_context(async_playwright())

        async def new_page(text="What time is it?", *, allow_microphone=True):
            wav = tmp_path / "microphone.wav"
            soundfile.write(wav, np.pad(speech(text, RATE), (RATE // 20, 30 * RATE)), RATE)
            permission = "--use-fake-ui-for-media-stream" + ("" if allow_microphone else "=deny")
            flags = [*FLAGS, permission, f"--use-file-for-fake-audio-capture={wav}"]
            browser = await playwright.chromium.launch(executable_path=program, args=flags)
            stack.push_async_callback(browser.close)
            context = await browser.new_context()
            context.on("weberror", lambda fault: faults.append(fault.error))
            await context.add_init_script(WATCH)
            return await context.new_page()

        yield new_page
    assert faults == []
