// Posts the microphone as PCM16 blocks. On any message, it posts what it holds and then null.

const BLOCK_S = 0.02;
const FULL_SCALE = 32767;

class Capture extends AudioWorkletProcessor {
  #block = new Int16Array(Math.round(sampleRate * BLOCK_S));
  #filled = 0;
  #open = true;

  constructor() {
    super();
    this.port.onmessage = () => {
      this.#post();
      this.port.postMessage(null);
      this.#open = false;
    };
  }

  /** @param {Float32Array[][]} inputs */
  process([[samples]]) {
    if (!this.#open) return false;
    for (const sample of samples ?? []) {
      this.#block[this.#filled++] = Math.round(Math.max(-1, Math.min(1, sample)) * FULL_SCALE);
      if (this.#filled === this.#block.length) this.#post();
    }
    return true;
  }

  #post() {
    if (this.#filled) this.port.postMessage(this.#block.slice(0, this.#filled));
    this.#filled = 0;
  }
}

registerProcessor("capture", Capture);
