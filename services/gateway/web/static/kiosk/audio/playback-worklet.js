// The audio worklet that plays one reply as a single stream, with no gaps between its pieces.
// A message is a PCM16 block, an offset to rewind to, a boolean for pause, or null to stop.
// It posts how many samples it has played, and the context frame at that moment.

const VOICE_RATE = 24000;
const FULL_SCALE = 32768;
const REPORT_EVERY = VOICE_RATE / 10;
const FADE_S = 0.01; // into and out of a pause, which would otherwise click
const LOBES = 4; // of the Lanczos filter that resamples the voice to the device's rate

/** @param {number} distance */
function lanczos(distance) {
  const x = Math.PI * distance;
  return x === 0 ? 1 : (LOBES * Math.sin(x) * Math.sin(x / LOBES)) / (x * x);
}

class Playback extends AudioWorkletProcessor {
  #pcm = new Int16Array(VOICE_RATE);
  #length = 0;
  #position = 0;
  #reported = 0;
  #rewinds = 0;
  #open = true;
  #isPaused = false;
  #gain = 1;
  #wasPlaying = false;

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      if (data === null) this.#open = false;
      else if (typeof data === "boolean") this.#isPaused = data;
      else if (typeof data === "number") this.#rewind(data);
      else this.#append(data);
    };
  }

  /** @param {Float32Array[][]} _ @param {Float32Array[][]} outputs */
  process(_, [[output]]) {
    if (!this.#open) return false;
    const fade = (this.#isPaused ? -1 : 1) / (FADE_S * sampleRate);
    let frame = 0;
    for (; frame < output.length && this.#position < this.#length; frame++) {
      this.#gain = Math.min(Math.max(this.#gain + fade, 0), 1);
      if (!this.#gain) break;
      output[frame] = (this.#gain * this.#sampleAt(this.#position)) / FULL_SCALE;
      this.#position += VOICE_RATE / sampleRate;
    }
    this.#report(currentFrame + frame, frame === output.length);
    return true;
  }

  /** @param {Int16Array} block */
  #append(block) {
    if (this.#length + block.length > this.#pcm.length) {
      const larger = new Int16Array(2 * (this.#length + block.length));
      larger.set(this.#pcm);
      this.#pcm = larger;
    }
    this.#pcm.set(block, this.#length);
    this.#length += block.length;
  }

  /** @param {number} offset */
  #rewind(offset) {
    this.#pcm.fill(0, offset);
    this.#length = offset;
    this.#position = Math.min(this.#position, offset);
    this.#reported = -Infinity; // the speaker ignores reports from before a rewind, so send another
    this.#rewinds++;
  }

  /** @param {number} position */
  #sampleAt(position) {
    const nearest = Math.floor(position);
    let sum = 0;
    for (let index = nearest - LOBES + 1; index <= nearest + LOBES; index++) {
      sum += (this.#pcm[index] ?? 0) * lanczos(position - index);
    }
    return sum;
  }

  /** @param {number} contextFrame @param {boolean} isPlaying */
  #report(contextFrame, isPlaying) {
    const played = Math.min(Math.floor(this.#position), this.#length);
    // The gateway's echo canceller must know at once when the sound starts or stops.
    const hasChanged = isPlaying !== this.#wasPlaying || played === this.#length;
    const due = hasChanged || played - this.#reported >= REPORT_EVERY;
    this.#wasPlaying = isPlaying;
    if (due && played > this.#reported) {
      this.#reported = played;
      this.port.postMessage({ played, contextFrame, rewinds: this.#rewinds });
    }
  }
}

registerProcessor("playback", Playback);
