// The microphone for one question. It is released as soon as the question is over.

// Nothing plays while it is open, so there is no echo to cancel.
const CONSTRAINTS = { echoCancellation: false, noiseSuppression: false, autoGainControl: true };

// When a finger lands on Done, the last syllable is still on its way through the sound card.
const LAST_SYLLABLE_MS = 250;

const MISSING = "There is no microphone. Plug one in, and tap again.";
/** @type {Record<string, string>} */
const FAULTS = {
  NotAllowedError: "The microphone is blocked. Allow it in this site's settings, and tap again.",
  NotReadableError: "The microphone is busy. Close the app that is using it, and tap again.",
  NotFoundError: MISSING,
};

/**
 * @typedef {object} Listener
 * @property {(pcm: Int16Array<ArrayBuffer>) => void} onAudio
 * @property {() => void} [onFinished]
 * @property {(message: string) => void} onFault
 */

export class Microphone {
  /** @type {MediaStreamAudioSourceNode | undefined} */
  #source;
  /** @type {AudioWorkletNode | undefined} */
  #capture;
  #closed = false;
  #audio;
  #listener;

  /** @param {import("./audio.js").AudioHub} audio @param {Listener} listener */
  constructor(audio, listener) {
    this.#audio = audio;
    this.#listener = listener;
    this.#open().catch(({ name, message }) => {
      const other = `The microphone would not open (${message}). Check it, and tap again.`;
      this.#fail(FAULTS[name] ?? other);
    });
  }

  /** Hands over all that was said, and then calls `onFinished`. */
  finish() {
    setTimeout(() => this.#capture?.port.postMessage("flush"), LAST_SYLLABLE_MS);
  }

  close() {
    this.#closed = true;
    if (this.#capture) {
      this.#capture.port.onmessage = null;
      this.#capture.port.postMessage("flush");
      this.#audio.graph.input.disconnect(this.#capture);
      this.#capture.disconnect();
    }
    this.#source?.disconnect();
    for (const track of this.#source?.mediaStream.getTracks() ?? []) {
      track.stop();
      track.onended = null; // or it keeps all of the turn alive
    }
    this.#source = this.#capture = undefined;
    this.#audio.release("microphone", this);
  }

  async #open() {
    const { context, input, loaded } = this.#audio.graph;
    this.#audio.take("microphone", this);
    await loaded;
    const stream = await openStream(this.#audio.settings.microphone);
    this.#source = context.createMediaStreamSource(stream);
    if (this.#closed) return this.close(); // stopped while the browser was asking for permission
    for (const track of stream.getTracks()) track.onended = () => this.#fail(MISSING);
    const mono = /** @type {const} */ ({ channelCount: 1, channelCountMode: "explicit" });
    this.#capture = new AudioWorkletNode(context, "capture", mono);
    this.#capture.port.onmessage = ({ data }) => this.#onBlock(data);
    this.#source.connect(input);
    input.connect(this.#capture);
    // Its output is silence. A node that leads nowhere may never be run.
    this.#capture.connect(context.destination);
  }

  /** @param {Int16Array<ArrayBuffer> | null} pcm */
  #onBlock(pcm) {
    if (pcm) return this.#listener.onAudio(pcm);
    this.close();
    this.#listener.onFinished?.();
  }

  /** @param {string} message */
  #fail(message) {
    if (this.#closed) return;
    this.close();
    this.#listener.onFault(message);
  }
}

/** @param {string} chosen @returns {Promise<MediaStream>} */
async function openStream(chosen) {
  const audio = { ...CONSTRAINTS, deviceId: chosen ? { exact: chosen } : undefined };
  return navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    if (chosen && error.name === "OverconstrainedError") return openStream(""); // it is unplugged
    throw error;
  });
}
