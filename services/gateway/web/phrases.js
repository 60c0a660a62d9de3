// What the page can say with no gateway. The sounds are fetched while there is one.

import { Speaker } from "./speaker.js";

const NAMES = ["one_moment", "apology"];
const RETRY_MS = 2000;

export class Phrases {
  #audio;
  #sounds = new Map();
  #speaker = null;
  #retry = null;

  constructor(audio) {
    this.#audio = audio;
  }

  /** Called at each connection and after each turn, as the family's voice may have changed. */
  async fetch() {
    clearTimeout(this.#retry);
    try {
      for (const name of NAMES) {
        const response = await fetch(`phrases/${name}`);
        if (!response.ok) return void (this.#retry = setTimeout(() => this.fetch(), RETRY_MS));
        this.#sounds.set(name, new Int16Array(await response.arrayBuffer()));
      }
    } catch {
      // The gateway has gone again, and the next connection tries afresh.
    }
  }

  say(name) {
    this.hush();
    if (!this.#sounds.has(name)) return;
    const speaker = new Speaker(this.#audio, () => speaker.isQuiet && this.hush());
    speaker.add(this.#sounds.get(name));
    this.#speaker = speaker;
  }

  hush() {
    this.#speaker?.close();
    this.#speaker = null;
  }
}
