// Moves the character. Nothing runs each frame while it is idle.

import { byId } from "../../common/dom.js";
import { levelOf } from "../audio/loudness.js";

const BLINK_MS = 140;
const BETWEEN_BLINKS_MS = [4000, 9000];
const FALL = 0.75; // of the level that is left each step, so that it rises fast and falls softly

export class Face {
  #drawing = byId("face", SVGSVGElement);
  #audio;
  #level = 0;
  #frame = 0;

  /** @param {import("../audio/audio-manager.js").AudioHub} audio */
  constructor(audio) {
    this.#audio = audio;
    audio.addEventListener("change", () => {
      cancelAnimationFrame(this.#frame);
      this.#level = 0;
      this.follow(0);
      this.#drawing.classList.toggle("talking", audio.isPlaying);
      if (audio.isPlaying) this.#mouth();
    });
    this.#blinkSoon();
  }

  /** @param {Emotion | null} emotion */
  feel(emotion) {
    this.#drawing.dataset.emotion = emotion ?? "";
  }

  /** @param {number} level from 0 to 1 */
  follow(level) {
    this.#level = Math.max(level, this.#level * FALL);
    this.#drawing.style.setProperty("--level", this.#level.toFixed(2));
  }

  #mouth() {
    this.follow(levelOf(this.#audio.wave) ** 2);
    this.#frame = requestAnimationFrame(() => this.#mouth());
  }

  #blinkSoon() {
    const [least, most] = BETWEEN_BLINKS_MS;
    const blink = () => {
      this.#drawing.classList.add("blinking");
      setTimeout(() => this.#drawing.classList.remove("blinking"), BLINK_MS);
      this.#blinkSoon();
    };
    setTimeout(blink, least + Math.random() * (most - least));
  }
}
