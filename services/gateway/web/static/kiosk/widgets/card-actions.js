// Card actions: taps on a card, which the brain carries out.

const STORAGE_KEY = "inglenook.touches";
const RETRY_MS = 2000;

/** @typedef {{ type: "act", key: string, action: string, args: object }} CardAction */

/** Resends each action until it is acknowledged. Its key stops it from being done twice. */
export class CardActionQueue {
  #connection;
  /** @type {CardAction[]} */
  #pending = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /** @param {string} action @param {object} args */
  add(action, args) {
    /** @type {CardAction} */
    const cardAction = { type: "act", key: crypto.randomUUID(), action, args };
    this.#save([...this.#pending, cardAction]);
    this.#connection.send(cardAction);
  }

  sendAll() {
    for (const cardAction of this.#pending) this.#connection.send(cardAction);
  }

  /** @param {ActedFrame} acted */
  onActed({ key, again }) {
    if (again) setTimeout(() => this.sendAll(), RETRY_MS);
    else this.#save(this.#pending.filter((cardAction) => cardAction.key !== key));
  }

  clear() {
    this.#save([]);
  }

  /** @param {CardAction[]} pending */
  #save(pending) {
    this.#pending = pending;
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(pending));
  }
}
