// The microphone test in the settings panel.

import { byId } from "../../common/dom.js";
import { showOutcome } from "../../common/forms.js";
import { levelOf } from "../audio/loudness.js";
import { Microphone } from "../audio/microphone.js";

const TIMEOUT_MS = 30_000; // in case someone walks away from it

/** Lists the microphones and shows a level meter. The audio never leaves the page. */
export class MicrophoneTest {
  #button = byId("test-microphone");
  #meter = byId("level", HTMLMeterElement);
  #audio;
  #chosenId;
  #outcome;
  /** @type {Microphone | undefined} */
  #microphone;
  #timer = 0;

  /** @param {AudioManager} audio @param {() => string} chosenId @param {HTMLElement} outcome */
  constructor(audio, chosenId, outcome) {
    this.#audio = audio;
    this.#chosenId = chosenId;
    this.#outcome = outcome;
    this.#button.addEventListener("click", () => (this.#microphone ? this.stop() : this.#start()));
  }

  async listMicrophones() {
    const all = await navigator.mediaDevices.enumerateDevices();
    const options = all
      .filter(({ kind, label }) => kind === "audioinput" && label)
      .filter(({ deviceId }) => deviceId !== "default")
      .map(({ label, deviceId }) => new Option(label, deviceId));
    const list = byId("microphones", HTMLSelectElement);
    list.replaceChildren(new Option("The usual one", ""), ...options);
    list.selectedIndex = 1 + options.findIndex(({ value }) => value === this.#chosenId());
  }

  restart() {
    if (!this.#microphone) return;
    this.stop();
    this.#start();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#microphone?.close();
    this.#microphone = undefined;
    this.#meter.value = 0;
    this.#button.textContent = "Test";
  }

  #start() {
    let listed = false;
    this.#microphone = new Microphone(this.#audio, {
      onAudio: (pcm) => {
        this.#meter.value = Math.max(levelOf(pcm), this.#meter.value * 0.9);
        if (!listed) this.listMicrophones(); // browsers give labels only once one has been opened
        listed = true;
      },
      onError: (message) => {
        this.stop();
        showOutcome(this.#outcome, () => Promise.reject(new Error(message)));
      },
    });
    this.#button.textContent = "Stop the test";
    this.#timer = setTimeout(() => this.stop(), TIMEOUT_MS);
  }
}
