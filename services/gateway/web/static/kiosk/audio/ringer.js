// The ring. It has its own channel, so that it sounds over speech and music.

const LOOP_S = 2;
const NOTES = [880, 1109, 1319]; // Hz
const NOTE_S = 0.18;
const DECAY = 5;
const QUIETEST = 0.25; // however low the device's volume is
const UNDER_SPEECH = 0.4;

export class Bell {
  #audio;
  /** @type {{ source: AudioBufferSourceNode, gain: GainNode } | undefined} */
  #nodes;

  /** @param {import("./audio-manager.js").AudioHub} audio */
  constructor(audio) {
    this.#audio = audio;
    audio.addEventListener("change", () => this.#setLevel());
  }

  /** @param {boolean} isOn */
  ring(isOn) {
    if (isOn === Boolean(this.#nodes)) return;
    if (this.#nodes) {
      this.#nodes.source.stop();
      this.#nodes.gain.disconnect();
      this.#nodes = undefined;
      return this.#audio.release("ring", this);
    }
    const { context } = this.#audio.graph;
    const source = new AudioBufferSourceNode(context, { buffer: chime(context), loop: true });
    this.#nodes = { source, gain: new GainNode(context) };
    source.connect(this.#nodes.gain);
    this.#nodes.gain.connect(context.destination);
    source.start();
    this.#audio.take("ring", this);
  }

  #setLevel() {
    const { isSpokenTo, isPlaying, settings } = this.#audio;
    // It would drown the "stop" that is being said.
    const share = isSpokenTo ? 0 : isPlaying ? UNDER_SPEECH : 1;
    if (this.#nodes) this.#nodes.gain.gain.value = share * Math.max(settings.volume ** 2, QUIETEST);
  }
}

/** @param {AudioContext} context */
function chime({ sampleRate }) {
  const buffer = new AudioBuffer({ length: LOOP_S * sampleRate, sampleRate });
  const samples = buffer.getChannelData(0);
  for (const [place, pitch] of NOTES.entries()) {
    const start = Math.round(place * NOTE_S * sampleRate);
    for (let at = start; at < samples.length; at++) {
      const time = (at - start) / sampleRate;
      samples[at] += 0.4 * Math.sin(2 * Math.PI * pitch * time) * Math.exp(-DECAY * time);
    }
  }
  return buffer;
}
