// Breaks a silence that the gateway cannot, because it is dead or out of reach.

const CHECK_MS = 250;
const UNRESPONSIVE_MS = 2000; // one that is there answers a ping every second
const ONE_MOMENT_MS = 5000;
const APOLOGY_MS = 30000;

export class OutageTimer {
  #connection;
  #callbacks;
  #timer = setInterval(() => this.#check(), CHECK_MS);
  #lastSpeechAt = performance.now();
  #saidOneMoment = false;

  /**
   * @param {Connection} connection
   * @param {{ onLongWait: () => void, onTimeout: () => void }} callbacks
   */
  constructor(connection, callbacks) {
    this.#connection = connection;
    this.#callbacks = callbacks;
  }

  /** The person spoke, or the answer did. */
  onSpeech() {
    this.#lastSpeechAt = performance.now();
    this.#saidOneMoment = false;
  }

  /** The gateway said "one moment", which ends no wait but needs no saying again. */
  onFiller() {
    this.#saidOneMoment = true;
  }

  close() {
    clearInterval(this.#timer);
  }

  #check() {
    if (this.#connection.ready && this.#connection.sinceReceivedMs < UNRESPONSIVE_MS) return;
    const silentMs = performance.now() - this.#lastSpeechAt;
    if (silentMs >= APOLOGY_MS) return this.#callbacks.onTimeout();
    if (silentMs < ONE_MOMENT_MS || this.#saidOneMoment) return;
    this.#saidOneMoment = true;
    this.#callbacks.onLongWait();
  }
}
