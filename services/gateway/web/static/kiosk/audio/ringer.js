// The ringing sound of a timer, an alarm or a reminder.

const LOOP_S = 2;
const NOTES = [880, 1109, 1319]; // Hz
const NOTE_S = 0.18;
const DECAY = 5;
const MIN_GAIN = 0.25; // however low the device's volume is
const GAIN_DURING_SPEECH = 0.4;

/** Loops a ringtone straight to the output, so that it sounds over speech and music. */
export class Ringer {
  #audio;
  /** @type {{ source: AudioBufferSourceNode, gain: GainNode } | undefined} */
  #nodes;

  /** @param {AudioManager} audio */
  constructor(audio) {
    this.#audio = audio;
    audio.addEventListener("change", () => this.#setLevel());
  }

  /** @param {boolean} isOn */
  setRinging(isOn) {
    if (isOn === Boolean(this.#nodes)) return;
    if (this.#nodes) {
      this.#nodes.source.stop();
      this.#nodes.gain.disconnect();
      this.#nodes = undefined;
      return this.#audio.release("ring", this);
    }
    const { context } = this.#audio.graph;
    const buffer = makeRingtone(context);
    const source = new AudioBufferSourceNode(context, { buffer, loop: true });
    this.#nodes = { source, gain: new GainNode(context) };
    source.connect(this.#nodes.gain);
    this.#nodes.gain.connect(context.destination);
    source.start();
    this.#audio.acquire("ring", this);
  }

  #setLevel() {
    const { mayHearSpeech, isPlaying, settings } = this.#audio;
    // Silent while someone speaks, or the microphone could not hear "stop".
    const scale = mayHearSpeech ? 0 : isPlaying ? GAIN_DURING_SPEECH : 1;
    if (this.#nodes) this.#nodes.gain.gain.value = scale * Math.max(settings.volume ** 2, MIN_GAIN);
  }
}

/** @param {AudioContext} context */
function makeRingtone({ sampleRate }) {
  const buffer = new AudioBuffer({ length: LOOP_S * sampleRate, sampleRate });
  const samples = buffer.getChannelData(0);
  for (const [note, pitch] of NOTES.entries()) {
    const start = Math.round(note * NOTE_S * sampleRate);
    for (let index = start; index < samples.length; index++) {
      const time = (index - start) / sampleRate;
      samples[index] += 0.4 * Math.sin(2 * Math.PI * pitch * time) * Math.exp(-DECAY * time);
    }
  }
  return buffer;
}
