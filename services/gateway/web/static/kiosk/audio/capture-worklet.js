// The audio worklet that posts microphone audio as PCM16 blocks, each with its last context frame.
// Any message makes it post the remaining samples, then null, and stop.

const BLOCK_S = 0.02;
const FULL_SCALE = 32767;

class Capture extends AudioWorkletProcessor {
  #block = new Int16Array(Math.round(sampleRate * BLOCK_S));
  #filled = 0;
  #open = true;

  constructor() {
    super();
    this.port.onmessage = () => {
      this.#post(currentFrame);
      this.port.postMessage(null);
      this.#open = false;
    };
  }

  /** @param {Float32Array[][]} inputs */
  process([[samples]]) {
    if (!this.#open) return false;
    let contextFrame = currentFrame;
    for (const sample of samples ?? []) {
      contextFrame++;
      this.#block[this.#filled++] = Math.round(Math.max(-1, Math.min(1, sample)) * FULL_SCALE);
      if (this.#filled === this.#block.length) this.#post(contextFrame);
    }
    return true;
  }

  /** @param {number} contextFrame */
  #post(contextFrame) {
    if (this.#filled)
      this.port.postMessage({ pcm: this.#block.slice(0, this.#filled), contextFrame });
    this.#filled = 0;
  }
}

registerProcessor("capture", Capture);
