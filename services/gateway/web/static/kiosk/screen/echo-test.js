// Says whether the device can be interrupted by voice, and has the box cancel any echo.

import { call } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { report } from "../../common/forms.js";
import { fetchSample } from "../../common/voices.js";
import { measureEcho } from "../audio/measure-echo.js";

const NOISY_DB = -38;
const NO_ECHO_DB = -35;
// The worst that the simulated room is tried with, and this test's own error.
const [LOUDEST_DB, LATEST_MS] = [-6 + 1, 300 + 40];

export class EchoTest {
  #button = byId("test-echo", HTMLButtonElement);
  #audio;
  #running = new AbortController();

  /**
   * @param {import("../audio/audio-manager.js").AudioHub} audio
   * @param {HTMLElement} outcome
   * @param {() => void} onStart
   */
  constructor(audio, outcome, onStart) {
    this.#audio = audio;
    this.#button.addEventListener("click", async () => {
      onStart();
      this.#button.disabled = true;
      await report(outcome, () => this.#run(), "Please stay quiet while it speaks…");
      this.#button.disabled = false;
    });
  }

  stop() {
    this.#running.abort();
  }

  async #run() {
    this.#running = new AbortController();
    const speech = await fetchSample(byId("voice", HTMLSelectElement).value);
    const { roomDb, echoDb, lateMs } = await measureEcho(this.#audio, speech, this.#running.signal);
    if (roomDb > NOISY_DB) throw new Error("The room is too noisy to tell. Try again in quiet.");
    const hasEcho = echoDb > NO_ECHO_DB;
    await call("PATCH", "/api/device", { cancel_echo: hasEcho });
    byId("cancel-echo", HTMLInputElement).checked = hasEcho;
    if (!hasEcho) return "No echo came back. If you heard it speak, interrupting by voice is safe.";
    const figures = `The echo is ${Math.round(echoDb)} dB, and ${Math.round(lateMs)} ms late.`;
    const fix =
      echoDb > LOUDEST_DB
        ? "Lower the volume or the gain, or move the speaker away."
        : lateMs > LATEST_MS && "Use a wired speaker.";
    if (fix) throw new Error(`${figures} Interrupting by voice is not safe here. ${fix}`);
    return `${figures} The box can cancel that, so interrupting by voice is safe.`;
  }
}
