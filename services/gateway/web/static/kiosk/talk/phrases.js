// What the page can say with no gateway. The sounds are fetched while there is one.

import { Speaker } from "../audio/speaker.js";

const NAMES = ["one_moment", "apology"];
const NOT_MADE_YET = 503;
const RETRY_MS = 2000;

export class Phrases {
  #audio;
  /** @type {Map<string, Int16Array>} */
  #sounds = new Map();
  /** @type {Speaker | null} */
  #speaker = null;
  #retry = 0;

  /** @param {import("../audio/audio.js").AudioHub} audio */
  constructor(audio) {
    this.#audio = audio;
  }

  /** Called at each connection and after each turn, as the family's voice may have changed. */
  async fetch() {
    clearTimeout(this.#retry);
    try {
      for (const name of NAMES) {
        const response = await fetch(`/phrases/${name}`);
        if (response.status === NOT_MADE_YET) {
          clearTimeout(this.#retry);
          this.#retry = setTimeout(() => this.fetch(), RETRY_MS);
        }
        if (!response.ok) return;
        this.#sounds.set(name, new Int16Array(await response.arrayBuffer()));
      }
    } catch {
      // The gateway has gone again, and the next connection tries afresh.
    }
  }

  /** @param {string} name */
  say(name) {
    this.hush();
    const sound = this.#sounds.get(name);
    if (!sound) return;
    /** @type {Speaker} */
    const speaker = new Speaker(this.#audio, () => speaker.isQuiet && this.hush());
    speaker.add(sound);
    this.#speaker = speaker;
  }

  hush() {
    this.#speaker?.close();
    this.#speaker = null;
  }
}
