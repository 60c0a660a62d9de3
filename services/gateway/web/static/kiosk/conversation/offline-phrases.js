// The phrases that the page can say while the gateway is unreachable.

import { Speaker } from "../audio/speaker.js";

const NAMES = ["one_moment", "apology"];
const NOT_MADE_YET = 503;
const RETRY_MS = 2000;

/** Downloads the phrases' audio in advance, and plays it on request. */
export class OfflinePhrases {
  #audio;
  /** @type {Map<string, { pcm: Int16Array, etag: string }>} */
  #sounds = new Map();
  /** @type {Speaker | null} */
  #speaker = null;
  #retryTimer = 0;

  /** @param {AudioManager} audio */
  constructor(audio) {
    this.#audio = audio;
  }

  /** Called at each connection and after each turn, as the family's voice may have changed. */
  async fetch() {
    clearTimeout(this.#retryTimer);
    try {
      for (const name of NAMES) {
        const headers = { "If-None-Match": this.#sounds.get(name)?.etag ?? '""' };
        const response = await fetch(`/phrases/${name}`, { headers });
        if (response.status === NOT_MADE_YET) {
          clearTimeout(this.#retryTimer);
          this.#retryTimer = setTimeout(() => this.fetch(), RETRY_MS);
        }
        if (!response.ok) continue;
        const pcm = new Int16Array(await response.arrayBuffer());
        this.#sounds.set(name, { pcm, etag: response.headers.get("ETag") ?? "" });
      }
    } catch {
      // The gateway is unreachable. The next connection tries again.
    }
  }

  /** @param {string} name */
  say(name) {
    this.stop();
    const sound = this.#sounds.get(name);
    if (!sound) return;
    /** @type {Speaker} */
    const speaker = new Speaker(this.#audio, () => speaker.isDrained && this.stop());
    speaker.add(sound.pcm);
    this.#speaker = speaker;
  }

  stop() {
    this.#speaker?.close();
    this.#speaker = null;
  }
}
