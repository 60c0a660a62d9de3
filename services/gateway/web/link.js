// The socket to the gateway. It reconnects by itself, to the same session.

const PROTOCOL = 1;
const CLOSE_REPLACED = 4001;
const AUDIO_HEADER_BYTES = 8;
const PING_MS = 5000;
const SILENCE_MS = 15000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;
const SESSION_KEY = "inglenook.session"; // kept for each tab, and over a reload

const LOST = "Inglenook cannot be reached. Trying again…";
const MOVED = "This conversation has moved to another tab. Tap to start a new one here.";

export class Link {
  ready = false;
  #rate;
  #listener;
  #socket = null;
  #stopped = false;
  #retryMs = FIRST_RETRY_MS;
  #pingedAt = null; // of the oldest ping with no answer

  /**
   * `listener` has `place()`, which gives the turn to resume, `onFrame(frame)`,
   * `onAudio(turn, offset, pcm)` and `onDown(message, forGood)`.
   */
  constructor(rate, listener) {
    this.#rate = rate;
    this.#listener = listener;
    this.#connect();
    setInterval(() => this.#ping(), PING_MS);
  }

  /** Tries again after a refusal, which may since have been put right in another tab. */
  wake() {
    if (this.#stopped) this.#connect();
  }

  /** What is sent while it is down is dropped. `ready` says what to send again. */
  send(frame) {
    if (this.ready) this.#socket.send(frame instanceof Int16Array ? frame : JSON.stringify(frame));
  }

  #connect() {
    this.#stopped = false;
    this.#pingedAt = performance.now();
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => socket.send(JSON.stringify(this.#hello()));
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ code }) => this.#onClose(code);
    this.#socket = socket;
  }

  #hello() {
    const session = sessionStorage.getItem(SESSION_KEY);
    return {
      type: "hello",
      protocol: PROTOCOL,
      rate: Math.round(this.#rate),
      zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      resume: session && { session, ...this.#listener.place() },
    };
  }

  #receive(data) {
    this.#pingedAt = null;
    if (data instanceof ArrayBuffer) {
      const header = new DataView(data);
      const pcm = new Int16Array(data, AUDIO_HEADER_BYTES);
      return this.#listener.onAudio(header.getUint32(0, true), header.getUint32(4, true), pcm);
    }
    const frame = JSON.parse(data);
    if (frame.type === "error" && frame.fatal) return this.#stop(frame.message);
    if (frame.type === "ready") {
      sessionStorage.setItem(SESSION_KEY, frame.session);
      this.ready = true;
      this.#retryMs = FIRST_RETRY_MS;
    }
    this.#listener.onFrame(frame);
  }

  #ping() {
    if (!this.#socket) return;
    this.#pingedAt ??= performance.now();
    if (performance.now() - this.#pingedAt >= SILENCE_MS) this.#retry();
    else this.send({ type: "ping" });
  }

  #onClose(code) {
    if (code !== CLOSE_REPLACED) return this.#retry();
    sessionStorage.removeItem(SESSION_KEY);
    this.#stop(MOVED);
  }

  #retry() {
    this.#drop();
    this.#listener.onDown(LOST, false);
    setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
  }

  #stop(message) {
    this.#drop();
    this.#stopped = true;
    this.#listener.onDown(message, true);
  }

  #drop() {
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    this.ready = false;
  }
}
