// Touches on their way to the brain. Each is sent until it is answered, always with the same key.

const KEY = "inglenook.touches";
const AGAIN_MS = 2000;

/** @typedef {{ type: "act", key: string, action: string, args: object }} Touch */

export class Touches {
  #send;
  /** @type {Touch[]} */
  #waiting = JSON.parse(sessionStorage.getItem(KEY) ?? "[]");

  /** @param {(touch: Touch) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {string} action @param {object} args */
  add(action, args) {
    /** @type {Touch} */
    const touch = { type: "act", key: crypto.randomUUID(), action, args };
    this.#keep([...this.#waiting, touch]);
    this.#send(touch);
  }

  sendAll() {
    for (const touch of this.#waiting) this.#send(touch);
  }

  /** @param {Acted} acted */
  settle({ key, again }) {
    if (again) setTimeout(() => this.sendAll(), AGAIN_MS);
    else this.#keep(this.#waiting.filter((touch) => touch.key !== key));
  }

  clear() {
    this.#keep([]);
  }

  /** @param {Touch[]} waiting */
  #keep(waiting) {
    this.#waiting = waiting;
    sessionStorage.setItem(KEY, JSON.stringify(waiting));
  }
}
