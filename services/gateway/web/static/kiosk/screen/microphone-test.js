// The list of microphones, and the level meter. What it hears goes nowhere else.

import { byId } from "../../common/dom.js";
import { report } from "../../common/forms.js";
import { levelOf } from "../audio/loudness.js";
import { Microphone } from "../audio/microphone.js";

const LONGEST_MS = 30_000; // in case someone walks away from it

export class MicrophoneTest {
  #button = byId("test-microphone");
  #meter = byId("level", HTMLMeterElement);
  #audio;
  #chosen;
  #outcome;
  /** @type {Microphone | undefined} */
  #microphone;
  #timer = 0;

  /**
   * @param {import("../audio/audio-manager.js").AudioHub} audio
   * @param {() => string} chosen
   * @param {HTMLElement} outcome
   */
  constructor(audio, chosen, outcome) {
    this.#audio = audio;
    this.#chosen = chosen;
    this.#outcome = outcome;
    this.#button.addEventListener("click", () => (this.#microphone ? this.stop() : this.#start()));
  }

  async listMicrophones() {
    const all = await navigator.mediaDevices.enumerateDevices();
    const options = all
      .filter(
        ({ kind, label, deviceId }) => kind === "audioinput" && label && deviceId !== "default",
      )
      .map(({ label, deviceId }) => new Option(label, deviceId));
    const list = byId("microphones", HTMLSelectElement);
    list.replaceChildren(new Option("The usual one", ""), ...options);
    list.selectedIndex = 1 + options.findIndex(({ value }) => value === this.#chosen());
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
        if (!listed) this.listMicrophones(); // a browser names them only once one has been open
        listed = true;
      },
      onFault: (message) => {
        this.stop();
        report(this.#outcome, () => Promise.reject(new Error(message)));
      },
    });
    this.#button.textContent = "Stop the test";
    this.#timer = setTimeout(() => this.stop(), LONGEST_MS);
  }
}
