// The socket to the gateway. It reconnects by itself, to the same session.

const PROTOCOL = 1;
const CLOSE_REPLACED = 4001;
const AUDIO_HEADER_BYTES = 8;
// Seconds between pings, and of silence before the link is taken for dead.
const IDLE_PULSE = [5, 15];
const TURN_PULSE = [1, 5];
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 3000;
const RETRY_OF_OUTAGE = 0.1; // quick while a restart is likely to end it
const SESSION_KEY = "inglenook.session"; // kept for each tab, and over a reload

const LOST = "Inglenook cannot be reached. Check the Wi-Fi, and that the box is on. Trying again…";
const MOVED = "This conversation has moved to another tab. Tap to start a new one here.";

/**
 * @typedef {object} Listener
 * @property {() => object | undefined} place the turn to resume
 * @property {() => boolean} inTurn
 * @property {(frame: Ready, resumed: boolean) => void} onReady
 * @property {(frame: Exclude<Frame, Ready>) => void} onFrame
 * @property {(turn: number, pcm: Int16Array) => void} onAudio
 * @property {(message: string, forGood: boolean) => void} onDown
 * @property {() => void} onStranger the device is not signed in
 */

export class Link {
  ready = false;
  samplesSent = 0; // on this socket
  #rate;
  #listener;
  /** @type {WebSocket | null} */
  #socket = null;
  #stopped = true;
  /** @type {number | null} */
  #downAt = null;
  #heardAt = performance.now();
  #sincePingS = 0;
  /** @type {number | null} since the oldest ping with no answer */
  #silentS = null;

  /** @param {number} rate @param {Listener} listener */
  constructor(rate, listener) {
    this.#rate = rate;
    this.#listener = listener;
    setInterval(() => this.#pulse(), 1000);
  }

  /** How long the gateway has not been heard from. */
  get quietMs() {
    return performance.now() - this.#heardAt;
  }

  get session() {
    return sessionStorage.getItem(SESSION_KEY);
  }

  /** Connects at first, and again after a refusal that may since have been put right. */
  wake() {
    if (this.#stopped) this.#connect();
  }

  /**
   * What is sent while it is down is dropped. `ready` says what to send again.
   * @param {object | Int16Array<ArrayBuffer>} frame
   */
  send(frame) {
    if (!this.ready) return;
    if (frame instanceof Int16Array) this.samplesSent += frame.length;
    this.#socket?.send(frame instanceof Int16Array ? frame : JSON.stringify(frame));
  }

  #connect() {
    this.#stopped = false;
    this.#silentS = 0;
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => socket.send(JSON.stringify(this.#hello()));
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ code }) => this.#onClose(code);
    this.#socket = socket;
  }

  #hello() {
    const { session } = this;
    return {
      type: "hello",
      protocol: PROTOCOL,
      rate: Math.round(this.#rate),
      zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      resume: session && { session, ...this.#listener.place() },
    };
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    [this.#silentS, this.#heardAt] = [null, performance.now()];
    if (data instanceof ArrayBuffer) {
      const turn = new DataView(data).getUint32(0, true);
      return this.#listener.onAudio(turn, new Int16Array(data, AUDIO_HEADER_BYTES));
    }
    /** @type {Frame} */
    const frame = JSON.parse(data);
    if (frame.type === "error" && frame.fatal) return this.#onRefusal(frame);
    if (frame.type !== "ready") return this.#listener.onFrame(frame);
    const resumed = frame.session === this.session;
    sessionStorage.setItem(SESSION_KEY, frame.session);
    [this.ready, this.samplesSent] = [true, 0];
    this.#downAt = null;
    this.#ping(); // tells the gateway that silence from this page means a dead link
    this.#listener.onReady(frame, resumed);
  }

  /** @param {Refusal} refusal */
  #onRefusal({ code, message }) {
    if (code === "busy") return this.#retry(message);
    this.#stop(message);
    if (code === "unauthorized") this.#listener.onStranger();
  }

  // Seconds are counted, and not read off a clock, so that a page that slept blames no link.
  #pulse() {
    if (!this.#socket) return;
    const [pingS, deadS] = this.#listener.inTurn() ? TURN_PULSE : IDLE_PULSE;
    if (this.#silentS !== null && ++this.#silentS >= deadS) this.#retry();
    else if (++this.#sincePingS >= pingS) this.#ping();
  }

  #ping() {
    this.#sincePingS = 0;
    this.#silentS ??= 0;
    this.send({ type: "ping" });
  }

  /** @param {number} code */
  #onClose(code) {
    if (code !== CLOSE_REPLACED) return this.#retry();
    sessionStorage.removeItem(SESSION_KEY);
    this.#stop(MOVED);
  }

  #retry(message = LOST) {
    this.#drop();
    this.#listener.onDown(message, false);
    this.#downAt ??= performance.now();
    const retryMs = Math.max(RETRY_OF_OUTAGE * (performance.now() - this.#downAt), FIRST_RETRY_MS);
    setTimeout(() => this.#connect(), Math.min(retryMs, LAST_RETRY_MS));
  }

  /** @param {string} message */
  #stop(message) {
    this.#drop();
    this.#stopped = true;
    this.#listener.onDown(message, true);
  }

  #drop() {
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    this.ready = false;
  }
}
