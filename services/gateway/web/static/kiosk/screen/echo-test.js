// The echo test in the settings panel.

import { requestJson } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { showOutcome } from "../../common/forms.js";
import { fetchSample } from "../../common/voices.js";
import { measureEcho } from "../audio/measure-echo.js";

const NOISY_DB = -38;
const NO_ECHO_DB = -35;
// The worst echo tested in the simulated room, plus this measurement's margin of error.
const [MAX_ECHO_DB, MAX_DELAY_MS] = [-6 + 1, 300 + 40];

/** Says whether interrupting by voice is safe, and turns on echo cancellation if needed. */
export class EchoTest {
  #button = byId("test-echo", HTMLButtonElement);
  #audio;
  #abort = new AbortController();

  /** @param {AudioManager} audio @param {HTMLElement} outcome @param {() => void} onStart */
  constructor(audio, outcome, onStart) {
    this.#audio = audio;
    this.#button.addEventListener("click", async () => {
      onStart();
      this.#button.disabled = true;
      await showOutcome(outcome, () => this.#run(), "Please stay quiet while it speaks…");
      this.#button.disabled = false;
    });
  }

  stop() {
    this.#abort.abort();
  }

  async #run() {
    this.#abort = new AbortController();
    const speech = await fetchSample(byId("voice", HTMLSelectElement).value);
    const { noiseDb, echoDb, delayMs } = await measureEcho(this.#audio, speech, this.#abort.signal);
    if (noiseDb > NOISY_DB) throw new Error("The room is too noisy to tell. Try again in quiet.");
    const hasEcho = echoDb > NO_ECHO_DB;
    await requestJson("PATCH", "/api/device", { cancel_echo: hasEcho });
    byId("cancel-echo", HTMLInputElement).checked = hasEcho;
    if (!hasEcho) return "No echo came back. If you heard it speak, interrupting by voice is safe.";
    const figures = `The echo is ${Math.round(echoDb)} dB, and ${Math.round(delayMs)} ms late.`;
    const advice =
      echoDb > MAX_ECHO_DB
        ? "Lower the volume or the gain, or move the speaker away."
        : delayMs > MAX_DELAY_MS && "Use a wired speaker.";
    if (advice) throw new Error(`${figures} Interrupting by voice is not safe here. ${advice}`);
    return `${figures} The box can cancel that, so interrupting by voice is safe.`;
  }
}
