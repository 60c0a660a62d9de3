// Animates the character's face.

import { byId } from "../../common/dom.js";
import { levelOf } from "../audio/loudness.js";

const BLINK_MS = 140;
const BETWEEN_BLINKS_MS = [4000, 9000];
const LEVEL_DECAY = 0.75; // per update, so that the level rises at once and falls smoothly

/** Sets its emotion, moves its mouth and blinks. It runs no animation loop while idle. */
export class Face {
  #svg = byId("face", SVGSVGElement);
  #audio;
  #level = 0;
  #animation = 0;

  /** @param {AudioManager} audio */
  constructor(audio) {
    this.#audio = audio;
    audio.addEventListener("change", () => {
      cancelAnimationFrame(this.#animation);
      this.#level = 0;
      this.setLevel(0);
      this.#svg.classList.toggle("talking", audio.isPlaying);
      if (audio.isPlaying) this.#animateMouth();
    });
    this.#scheduleBlink();
  }

  /** @param {Emotion | null} emotion */
  setEmotion(emotion) {
    this.#svg.dataset.emotion = emotion ?? "";
  }

  /** @param {number} level from 0 to 1 */
  setLevel(level) {
    this.#level = Math.max(level, this.#level * LEVEL_DECAY);
    this.#svg.style.setProperty("--level", this.#level.toFixed(2));
  }

  #animateMouth() {
    this.setLevel(levelOf(this.#audio.waveform) ** 2);
    this.#animation = requestAnimationFrame(() => this.#animateMouth());
  }

  #scheduleBlink() {
    const [least, most] = BETWEEN_BLINKS_MS;
    const blink = () => {
      this.#svg.classList.add("blinking");
      setTimeout(() => this.#svg.classList.remove("blinking"), BLINK_MS);
      this.#scheduleBlink();
    };
    setTimeout(blink, least + Math.random() * (most - least));
  }
}
