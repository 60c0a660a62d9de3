// The Web Audio graph. A "context frame" is a time on its clock, counted in samples.

const MAX_RATE = 96000; // the highest sample rate that the gateway accepts
const DEFAULT_RATE = 48000;
const WORKLETS = ["capture-worklet.js", "playback-worklet.js"];

/** An audio context with its worklets, and its input, output and volume nodes. */
export class AudioGraph {
  /** @param {number} [sampleRate] by default the device's, as some browsers record at no other */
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
    // Loaded in advance, or the first question would lose its first word.
    this.loaded = Promise.all(
      WORKLETS.map((file) => context.audioWorklet.addModule(new URL(file, import.meta.url))),
    );
  }
}
