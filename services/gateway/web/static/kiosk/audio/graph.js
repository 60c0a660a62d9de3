// An audio context, with its worklets and its fixed nodes.

const MAX_RATE = 96000; // the most that the gateway takes
const DEFAULT_RATE = 48000;
const WORKLETS = ["capture-worklet.js", "playback-worklet.js"];

export class AudioGraph {
  /** @param {number} [sampleRate] the device's own, since some browsers join a microphone to no other */
  constructor(sampleRate) {
    let context = new AudioContext({ sampleRate });
    if (context.sampleRate > MAX_RATE) {
      context.close();
      context = new AudioContext({ sampleRate: DEFAULT_RATE });
    }
    this.context = context;
    this.input = new GainNode(context);
    this.output = new AnalyserNode(context, { fftSize: 1024 });
    this.volume = new GainNode(context);
    this.output.connect(this.volume);
    this.volume.connect(context.destination);
    // Loaded ahead of the first tap, which would otherwise lose its first word to the wait.
    this.loaded = Promise.all(
      WORKLETS.map((file) => context.audioWorklet.addModule(new URL(file, import.meta.url))),
    );
  }
}
