// The dialog for this device's settings.

import { requestJson } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { fillForm, readField, showOutcome } from "../../common/forms.js";
import { PREPARING_VOICE, playSample, voiceLabel } from "../../common/voices.js";
import { EchoTest } from "./echo-test.js";
import { MicrophoneTest } from "./microphone-test.js";

/** Saves each setting as it is changed. The gateway sends the result back in `sync`. */
export class SettingsPanel {
  #dialog = byId("settings", HTMLDialogElement);
  #form = byId("settings-form", HTMLFormElement);
  #voices = byId("voice", HTMLSelectElement);
  #outcome = byId("settings-outcome");
  #microphoneTest;
  #audio;
  /** @type {Partial<Settings>} */
  #saved = {};

  /** @param {AudioManager} audio */
  constructor(audio) {
    this.#audio = audio;
    this.#microphoneTest = new MicrophoneTest(
      audio,
      () => this.#saved.microphone ?? "",
      this.#outcome,
    );
    const echoTest = new EchoTest(audio, this.#outcome, () => this.#microphoneTest.stop());
    this.#dialog.addEventListener("close", () => {
      echoTest.stop();
      this.#microphoneTest.stop();
      audio.release("standby", this);
    });
    this.#form.addEventListener("submit", (event) => event.preventDefault());
    this.#form.addEventListener("input", () => this.#showNumbers());
    this.#form.addEventListener("change", ({ target }) =>
      this.#save(/** @type {import("../../common/forms.js").Field} */ (target)),
    );
    byId("hear-voice").addEventListener("click", () =>
      showOutcome(
        this.#outcome,
        () => playSample(this.#voices.value, audio.graph.output),
        PREPARING_VOICE,
      ),
    );
  }

  /** @param {Settings} settings */
  configure(settings) {
    const microphoneChanged = settings.microphone !== this.#saved.microphone;
    this.#saved = { ...settings, follow_up: settings.follow_up ?? settings.listening !== "tap" };
    fillForm(this.#form, { follow_up: this.#saved.follow_up });
    byId("wake-option").textContent = `When it hears “${settings.wake_word}”`;
    if (microphoneChanged) this.#microphoneTest.restart();
  }

  open() {
    this.#fill();
    this.#dialog.showModal();
    this.#audio.acquire("standby", this); // so that a voice sample can play
    this.#microphoneTest.listMicrophones();
    showOutcome(this.#outcome, () => this.#listVoices());
  }

  async #listVoices() {
    /** @type {{ voices: string[] }} */
    const { voices } = await requestJson("GET", "/api/voices");
    const options = voices.map((name) => new Option(voiceLabel(name), name));
    this.#voices.replaceChildren(new Option("The household's", ""), ...options);
    this.#voices.value = this.#saved.voice ?? "";
  }

  /** @param {import("../../common/forms.js").Field} field */
  async #save(field) {
    const save = async () => {
      await requestJson("PATCH", "/api/device", { [field.name]: readField(field) });
      return "Saved.";
    };
    if (!(await showOutcome(this.#outcome, save, field === this.#voices ? PREPARING_VOICE : "")))
      this.#fill();
  }

  #fill() {
    fillForm(this.#form, this.#saved);
    this.#showNumbers();
  }

  #showNumbers() {
    const number = (/** @type {string} */ id) => byId(id, HTMLInputElement).valueAsNumber;
    byId("gain-shown").textContent = `× ${number("gain").toFixed(1)}`;
    byId("volume-shown").textContent = `${Math.round(100 * number("volume"))}%`;
    byId("wait-shown").textContent = `${(number("wait") / 1000).toFixed(2)} s`;
  }
}
