// Times how long a turn has been waiting while the gateway is down or unreachable.

const CHECK_MS = 250;
const UNRESPONSIVE_MS = 2000; // a working gateway answers a ping every second
const ONE_MOMENT_MS = 5000;
const APOLOGY_MS = 30000;

/** Calls back when it is time to say "one moment", and again when it is time to give up. */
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

  /** Restarts the wait, because the person or the answer has just been heard. */
  onSpeech() {
    this.#lastSpeechAt = performance.now();
    this.#saidOneMoment = false;
  }

  /** The gateway has already said "one moment", so the page need not. */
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
