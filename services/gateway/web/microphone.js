// The microphone for one question. It is released as soon as the question is over.

// Nothing plays while it is open, so there is no echo to cancel.
const CONSTRAINTS = { echoCancellation: false, noiseSuppression: false, autoGainControl: true };

// When a finger lands on Done, the last syllable is still on its way through the sound card.
const LAST_SYLLABLE_MS = 250;

const FAULTS = {
  NotAllowedError: "The microphone is blocked. Allow it in this site's settings, and tap again.",
  NotFoundError: "There is no microphone. Plug one in, and tap again.",
};

export class Microphone {
  #stream = null;
  #capture = null;
  #closed = false;
  #listener;

  /** `listener` has `onAudio(pcm)`, `onFinished()` and `onFault(message)`. */
  constructor(audio, listener) {
    this.#listener = listener;
    this.#open(audio).catch((error) => {
      if (this.#closed) return;
      this.close();
      const other = `The microphone would not open (${error.message}). Check it, and tap again.`;
      listener.onFault(FAULTS[error.name] ?? other);
    });
  }

  /** Hands over all that was said, and then calls `onFinished`. */
  finish() {
    setTimeout(() => this.#capture.port.postMessage("flush"), LAST_SYLLABLE_MS);
  }

  close() {
    this.#closed = true;
    this.#capture?.port.postMessage("flush");
    this.#capture?.disconnect();
    this.#stream?.getTracks().forEach((track) => track.stop());
  }

  async #open({ context, loaded }) {
    await loaded;
    this.#stream = await navigator.mediaDevices.getUserMedia({ audio: CONSTRAINTS });
    if (this.#closed) return this.close(); // stopped while the browser was asking for permission
    const mono = { channelCount: 1, channelCountMode: "explicit" };
    this.#capture = new AudioWorkletNode(context, "capture", mono);
    this.#capture.port.onmessage = ({ data }) => this.#onBlock(data);
    // Its output is silence. A node that leads nowhere may never be run.
    context.createMediaStreamSource(this.#stream).connect(this.#capture);
    this.#capture.connect(context.destination);
  }

  #onBlock(pcm) {
    if (this.#closed) return;
    if (pcm) return this.#listener.onAudio(pcm);
    this.close();
    this.#listener.onFinished();
  }
}
