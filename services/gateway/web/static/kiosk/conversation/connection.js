// The WebSocket connection to the gateway.

const PROTOCOL = 1;
const CLOSE_REPLACED = 4001;
const AUDIO_HEADER_BYTES = 8;
// Seconds between pings, and seconds without a reply before reconnecting.
const IDLE_HEARTBEAT = [5, 15];
const TURN_HEARTBEAT = [1, 5];
const MIN_RETRY_MS = 100;
const MAX_RETRY_MS = 3000;
const RETRY_SHARE_OF_OUTAGE = 0.1; // retry quickly at first, since a restart is soon over
const SESSION_KEY = "inglenook.session"; // each tab has its own session, which survives a reload

const UNREACHABLE =
  "Inglenook cannot be reached. Check the Wi-Fi, and that the box is on. Trying again…";
const MOVED = "This conversation has moved to another tab. Tap to start a new one here.";

/**
 * @typedef {object} Callbacks
 * @property {() => object | undefined} resumePoint the turn to resume
 * @property {() => boolean} inTurn
 * @property {(frame: ReadyFrame, resumed: boolean) => void} onReady
 * @property {(frame: Exclude<Frame, ReadyFrame>) => void} onFrame
 * @property {(turn: number, pcm: Int16Array) => void} onAudio
 * @property {(message: string, isFinal: boolean) => void} onDisconnected
 * @property {() => void} onUnauthorized the device is not signed in
 */

/** Sends and receives frames, and reconnects by itself to the same session. */
export class Connection {
  ready = false;
  samplesSent = 0; // since the socket opened
  #sampleRate;
  #callbacks;
  /** @type {WebSocket | null} */
  #socket = null;
  #stopped = true;
  /** @type {number | null} */
  #disconnectedAt = null;
  #receivedAt = performance.now();
  #sincePingS = 0;
  /** @type {number | null} seconds since the oldest unanswered ping */
  #unansweredS = null;

  /** @param {number} rate @param {Callbacks} callbacks */
  constructor(rate, callbacks) {
    this.#sampleRate = rate;
    this.#callbacks = callbacks;
    setInterval(() => this.#heartbeat(), 1000);
  }

  /** The time since the gateway's last message. */
  get sinceReceivedMs() {
    return performance.now() - this.#receivedAt;
  }

  get session() {
    return sessionStorage.getItem(SESSION_KEY);
  }

  /** Connects, unless it is already connected or retrying. */
  connect() {
    if (this.#stopped) this.#openSocket();
  }

  /**
   * Frames are dropped while disconnected. The next `ready` frame says what to resend.
   * @param {object | Int16Array<ArrayBuffer>} frame
   */
  send(frame) {
    if (!this.ready) return;
    if (frame instanceof Int16Array) this.samplesSent += frame.length;
    this.#socket?.send(frame instanceof Int16Array ? frame : JSON.stringify(frame));
  }

  #openSocket() {
    this.#stopped = false;
    this.#unansweredS = 0;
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
      rate: Math.round(this.#sampleRate),
      zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      resume: session && { session, ...this.#callbacks.resumePoint() },
    };
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    [this.#unansweredS, this.#receivedAt] = [null, performance.now()];
    if (data instanceof ArrayBuffer) {
      const turn = new DataView(data).getUint32(0, true);
      return this.#callbacks.onAudio(turn, new Int16Array(data, AUDIO_HEADER_BYTES));
    }
    /** @type {Frame} */
    const frame = JSON.parse(data);
    if (frame.type === "error" && frame.fatal) return this.#onFatalError(frame);
    if (frame.type !== "ready") return this.#callbacks.onFrame(frame);
    const resumed = frame.session === this.session;
    sessionStorage.setItem(SESSION_KEY, frame.session);
    [this.ready, this.samplesSent] = [true, 0];
    this.#disconnectedAt = null;
    this.#ping(); // tells the gateway that this page pings, so that it can detect a dead connection
    this.#callbacks.onReady(frame, resumed);
  }

  /** @param {ErrorFrame} refusal */
  #onFatalError({ code, message }) {
    if (code === "busy") return this.#retry(message);
    this.#stop(message);
    if (code === "unauthorized") this.#callbacks.onUnauthorized();
  }

  // Counts ticks instead of reading a clock, so that waking from sleep is not seen as a timeout.
  #heartbeat() {
    if (!this.#socket) return;
    const [pingS, timeoutS] = this.#callbacks.inTurn() ? TURN_HEARTBEAT : IDLE_HEARTBEAT;
    if (this.#unansweredS !== null && ++this.#unansweredS >= timeoutS) this.#retry();
    else if (++this.#sincePingS >= pingS) this.#ping();
  }

  #ping() {
    this.#sincePingS = 0;
    this.#unansweredS ??= 0;
    this.send({ type: "ping" });
  }

  /** @param {number} code */
  #onClose(code) {
    if (code !== CLOSE_REPLACED) return this.#retry();
    sessionStorage.removeItem(SESSION_KEY);
    this.#stop(MOVED);
  }

  #retry(message = UNREACHABLE) {
    this.#closeSocket();
    this.#callbacks.onDisconnected(message, false);
    this.#disconnectedAt ??= performance.now();
    const retryMs = Math.max(
      RETRY_SHARE_OF_OUTAGE * (performance.now() - this.#disconnectedAt),
      MIN_RETRY_MS,
    );
    setTimeout(() => this.#openSocket(), Math.min(retryMs, MAX_RETRY_MS));
  }

  /** @param {string} message */
  #stop(message) {
    this.#closeSocket();
    this.#stopped = true;
    this.#callbacks.onDisconnected(message, true);
  }

  #closeSocket() {
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    this.ready = false;
  }
}
