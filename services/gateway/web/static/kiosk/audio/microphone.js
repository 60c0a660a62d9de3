// The microphone. Closing it stops its track, so that the browser's own sign goes out too.

// Nothing plays during one question, so there is no echo to cancel.
const ALONE = { echoCancellation: false, noiseSuppression: false, autoGainControl: true };
// A gain that moved would keep changing the echo that the box has to cancel.
const WITH_SOUND = { echoCancellation: true, noiseSuppression: false, autoGainControl: false };

// When a finger lands on Done, the last syllable is still on its way through the sound card.
export const LAST_SYLLABLE_MS = 250;

const MUTED = "The microphone is muted. Unmute it at the top of the screen.";
const MISSING = "There is no microphone. Plug one in, and tap again.";
/** @type {Record<string, string>} */
const FAULTS = {
  NotAllowedError: "The microphone is blocked. Allow it in this site's settings, and tap again.",
  NotReadableError: "The microphone is busy. Close the app that is using it, and tap again.",
  NotFoundError: MISSING,
  Muted: MUTED,
};

/**
 * @typedef {object} Listener
 * @property {(pcm: Int16Array<ArrayBuffer>, frame: number) => void} onAudio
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
  #use;
  #followMute = () => this.#audio.isMuted && this.#fail("");

  /**
   * @param {import("./audio-manager.js").AudioHub} audio
   * @param {Listener} listener
   * @param {"question" | "ear" | "echo"} use the last is for a test of the ear's echo
   */
  constructor(audio, listener, use = "question") {
    this.#use = use;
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
    this.#audio.removeEventListener("change", this.#followMute);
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
    this.#audio.release(this.#part, this);
  }

  get #part() {
    return this.#use === "ear" ? "ear" : "microphone";
  }

  async #open() {
    const { context, input, loaded } = this.#audio.graph;
    if (this.#audio.isMuted) throw new DOMException("", "Muted");
    this.#audio.take(this.#part, this);
    this.#audio.addEventListener("change", this.#followMute);
    await loaded;
    const processing = this.#use === "question" ? ALONE : WITH_SOUND;
    const stream = await openStream(this.#audio.settings.microphone, processing);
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
    this.#audio.wake(); // a page that is recording may sound with no tap
  }

  /** @param {{ pcm: Int16Array<ArrayBuffer>, frame: number } | null} block */
  #onBlock(block) {
    if (block) return this.#listener.onAudio(block.pcm, block.frame);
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

/** @param {string} chosen @param {object} processing @returns {Promise<MediaStream>} */
async function openStream(chosen, processing) {
  const audio = { ...processing, deviceId: chosen ? { exact: chosen } : undefined };
  return navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    const isUnplugged = chosen && error.name === "OverconstrainedError";
    if (isUnplugged) return openStream("", processing);
    throw error;
  });
}
