// One recording, from the microphone as the kiosk opens it for a question.

const MICROPHONE = { echoCancellation: false, noiseSuppression: false, autoGainControl: true };
const LAST_SYLLABLE_MS = 250;

export class Take {
  /** @type {Int16Array<ArrayBuffer>[]} */
  #blocks = [];
  #context = new AudioContext();
  /** @type {MediaStream | undefined} */
  #stream;

  get rate() {
    return this.#context.sampleRate;
  }

  get pcm() {
    return new Blob(this.#blocks);
  }

  async start() {
    await this.#context.audioWorklet.addModule("static/kiosk/audio/capture-worklet.js");
    this.#stream = await navigator.mediaDevices.getUserMedia({ audio: MICROPHONE });
    const capture = new AudioWorkletNode(this.#context, "capture", { numberOfOutputs: 0 });
    capture.port.onmessage = ({ data }) => this.#stream?.active && this.#blocks.push(data.pcm);
    this.#context.createMediaStreamSource(this.#stream).connect(capture);
  }

  async stop() {
    await new Promise((done) => setTimeout(done, LAST_SYLLABLE_MS));
    this.#closeMicrophone();
  }

  async play() {
    const pcm = new Int16Array(await this.pcm.arrayBuffer());
    const buffer = this.#context.createBuffer(1, pcm.length || 1, this.rate);
    buffer.getChannelData(0).set(Float32Array.from(pcm, (sample) => sample / 32768));
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    source.start();
  }

  close() {
    this.#closeMicrophone();
    this.#context.close();
  }

  #closeMicrophone() {
    for (const track of this.#stream?.getTracks() ?? []) track.stop();
  }
}
