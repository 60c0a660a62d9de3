// Microphone capture.

// Nothing plays during one question, so there is no echo to cancel.
export const WITHOUT_PLAYBACK = {
  echoCancellation: false,
  noiseSuppression: false,
  autoGainControl: true,
};
// Automatic gain would keep changing the echo that the gateway has to cancel.
const WITH_PLAYBACK = { echoCancellation: true, noiseSuppression: false, autoGainControl: false };

// At a tap on Done, the last syllable is still in the sound card's buffer.
export const LAST_SYLLABLE_MS = 250;

const MISSING = "There is no microphone. Plug one in, and tap again.";
/** @type {Record<string, string>} */
const ERROR_MESSAGES = {
  NotAllowedError: "The microphone is blocked. Allow it in this site's settings, and tap again.",
  NotReadableError: "The microphone is busy. Close the app that is using it, and tap again.",
  NotFoundError: MISSING,
  Muted: "The microphone is muted. Unmute it at the top of the screen.",
};

/**
 * @typedef {object} Callbacks
 * @property {(pcm: Int16Array<ArrayBuffer>, contextFrame: number) => void} onAudio
 * @property {() => void} [onFinished]
 * @property {(message: string) => void} onError
 */

/** Delivers PCM16 blocks. Closing it stops its track, so the browser's indicator goes off. */
export class Microphone {
  /** @type {MediaStreamAudioSourceNode | undefined} */
  #source;
  /** @type {AudioWorkletNode | undefined} */
  #capture;
  #closed = false;
  #audio;
  #callbacks;
  #purpose;
  #closeIfMuted = () => this.#audio.isMuted && this.#fail("");

  /**
   * @param {AudioManager} audio
   * @param {Callbacks} callbacks
   * @param {"question" | "handsFree" | "echoTest"} purpose the last two record during playback
   */
  constructor(audio, callbacks, purpose = "question") {
    this.#purpose = purpose;
    this.#audio = audio;
    this.#callbacks = callbacks;
    this.#open().catch(({ name, message }) => {
      const other = `The microphone would not open (${message}). Check it, and tap again.`;
      this.#fail(ERROR_MESSAGES[name] ?? other);
    });
  }

  /** Delivers the remaining audio, and then calls `onFinished`. */
  finish() {
    setTimeout(() => this.#capture?.port.postMessage("flush"), LAST_SYLLABLE_MS);
  }

  close() {
    this.#closed = true;
    this.#audio.removeEventListener("change", this.#closeIfMuted);
    if (this.#capture) {
      this.#capture.port.onmessage = null;
      this.#capture.port.postMessage("flush");
      this.#audio.graph.input.disconnect(this.#capture);
      this.#capture.disconnect();
    }
    this.#source?.disconnect();
    for (const track of this.#source?.mediaStream.getTracks() ?? []) {
      track.stop();
      track.onended = null; // or the handler keeps the whole turn in memory
    }
    this.#source = this.#capture = undefined;
    this.#audio.release(this.#audioUse, this);
  }

  get #audioUse() {
    return this.#purpose === "handsFree" ? "handsFree" : "microphone";
  }

  async #open() {
    const { context, input, loaded } = this.#audio.graph;
    if (this.#audio.isMuted) throw new DOMException("", "Muted");
    this.#audio.acquire(this.#audioUse, this);
    this.#audio.addEventListener("change", this.#closeIfMuted);
    await loaded;
    const processing = this.#purpose === "question" ? WITHOUT_PLAYBACK : WITH_PLAYBACK;
    const stream = await openStream(this.#audio.settings.microphone, processing);
    this.#source = context.createMediaStreamSource(stream);
    if (this.#closed) return this.close(); // stopped while the browser was asking for permission
    for (const track of stream.getTracks()) track.onended = () => this.#fail(MISSING);
    const mono = /** @type {const} */ ({ channelCount: 1, channelCountMode: "explicit" });
    this.#capture = new AudioWorkletNode(context, "capture", mono);
    this.#capture.port.onmessage = ({ data }) => this.#onBlock(data);
    this.#source.connect(input);
    input.connect(this.#capture);
    // The node outputs silence, but a browser may not run one that is left unconnected.
    this.#capture.connect(context.destination);
    this.#audio.resume(); // a page that is recording may play sound without a tap
  }

  /** @param {{ pcm: Int16Array<ArrayBuffer>, contextFrame: number } | null} block */
  #onBlock(block) {
    if (block) return this.#callbacks.onAudio(block.pcm, block.contextFrame);
    this.close();
    this.#callbacks.onFinished?.();
  }

  /** @param {string} message */
  #fail(message) {
    if (this.#closed) return;
    this.close();
    this.#callbacks.onError(message);
  }
}

/** @param {string} deviceId @param {object} processing @returns {Promise<MediaStream>} */
async function openStream(deviceId, processing) {
  const audio = { ...processing, deviceId: deviceId ? { exact: deviceId } : undefined };
  return navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    const isUnplugged = deviceId && error.name === "OverconstrainedError";
    if (isUnplugged) return openStream("", processing);
    throw error;
  });
}
