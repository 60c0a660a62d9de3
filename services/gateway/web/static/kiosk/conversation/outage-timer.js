// Breaks a silence that the gateway cannot, because it is dead or out of reach.

const CHECK_MS = 250;
const GATEWAY_AWAY_MS = 2000; // one that is there answers a ping every second
const ONE_MOMENT_MS = 5000;
const APOLOGY_MS = 30000;

export class Patience {
  #link;
  #listener;
  #timer = setInterval(() => this.#check(), CHECK_MS);
  #soundAt = performance.now();
  #asked = false;

  /**
   * @param {import("./connection.js").Link} link
   * @param {{ onLongWait: () => void, onTooLong: () => void }} listener
   */
  constructor(link, listener) {
    this.#link = link;
    this.#listener = listener;
  }

  /** The person spoke, or the answer did. */
  noteSound() {
    this.#soundAt = performance.now();
    this.#asked = false;
  }

  /** The gateway said "one moment", which ends no wait but needs no saying again. */
  noteFiller() {
    this.#asked = true;
  }

  close() {
    clearInterval(this.#timer);
  }

  #check() {
    if (this.#link.ready && this.#link.quietMs < GATEWAY_AWAY_MS) return;
    const silentMs = performance.now() - this.#soundAt;
    if (silentMs >= APOLOGY_MS) return this.#listener.onTooLong();
    if (silentMs < ONE_MOMENT_MS || this.#asked) return;
    this.#asked = true;
    this.#listener.onLongWait();
  }
}
