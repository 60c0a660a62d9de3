// The one audio context, which the microphone and the speaker share.

const MAX_RATE = 96000; // the most that the gateway takes
const USUAL_RATE = 48000;
const WORKLETS = ["capture-worklet.js", "playback-worklet.js"];

/** It sends a `change` event when its use, or whether it is blocked, may have changed. */
export class AudioHub extends EventTarget {
  context = openContext();
  input = new GainNode(this.context);
  output = new AnalyserNode(this.context, { fftSize: 1024 });
  // Loaded ahead of the first tap, which would otherwise lose its first word to the wait.
  loaded = Promise.all(
    WORKLETS.map((file) => this.context.audioWorklet.addModule(new URL(file, import.meta.url))),
  );
  microphone = "";
  isBlocked = false;
  #users = { microphone: new Set(), speaker: new Set() };
  #volume = new GainNode(this.context);
  #wave = new Float32Array(this.output.fftSize);

  constructor() {
    super();
    this.output.connect(this.#volume);
    this.#volume.connect(this.context.destination);
    this.context.onstatechange = () => this.#changed();
    // A browser lets sound start only inside a tap, and a locked screen stops it again.
    for (const event of ["click", "keydown", "visibilitychange"]) {
      document.addEventListener(event, () => this.#wake(), { capture: true });
    }
    this.#changed();
  }

  get isRecording() {
    return this.#users.microphone.size > 0;
  }

  get isPlaying() {
    return this.#users.speaker.size > 0;
  }

  /** Of what is being played, whatever the volume. */
  get wave() {
    this.output.getFloatTimeDomainData(this.#wave);
    return this.#wave;
  }

  /** @param {Settings} settings */
  configure({ microphone, gain, volume }) {
    this.microphone = microphone;
    this.input.gain.value = gain;
    this.#volume.gain.value = volume ** 2; // so that the slider's steps sound even
  }

  /** @param {"microphone" | "speaker"} part @param {object} user */
  take(part, user) {
    this.#users[part].add(user);
    this.#wake();
    this.#changed();
  }

  /** @param {"microphone" | "speaker"} part @param {object} user */
  release(part, user) {
    if (this.#users[part].delete(user)) this.#changed();
  }

  #wake() {
    // A refusal leaves the state as it was, and that is what is reported.
    if (this.context.state !== "running") this.context.resume().catch(() => {});
  }

  #changed() {
    this.isBlocked = this.context.state !== "running" && (this.isBlocked || this.isPlaying);
    // In any other mode, an iPad that is set to silent plays nothing.
    const mode = this.isRecording ? "play-and-record" : "playback";
    if (navigator.audioSession) navigator.audioSession.type = mode;
    this.dispatchEvent(new Event("change"));
  }
}

function openContext() {
  // The device's own rate, since some browsers join a microphone to no other.
  const context = new AudioContext();
  if (context.sampleRate <= MAX_RATE) return context;
  context.close();
  return new AudioContext({ sampleRate: USUAL_RATE });
}
