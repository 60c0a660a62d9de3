// Records audio with the same microphone settings as a question on the kiosk.

import { playPcm } from "./static/common/pcm.js";
import { LAST_SYLLABLE_MS, WITHOUT_PLAYBACK } from "./static/kiosk/audio/microphone.js";

/** One recording of one sentence. */
export class Recording {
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
    this.#stream = await navigator.mediaDevices.getUserMedia({ audio: WITHOUT_PLAYBACK });
    const capture = new AudioWorkletNode(this.#context, "capture", { numberOfOutputs: 0 });
    capture.port.onmessage = ({ data }) => this.#stream?.active && this.#blocks.push(data.pcm);
    this.#context.createMediaStreamSource(this.#stream).connect(capture);
  }

  async stop() {
    await new Promise((done) => setTimeout(done, LAST_SYLLABLE_MS));
    this.#closeMicrophone();
  }

  async play() {
    playPcm(new Int16Array(await this.pcm.arrayBuffer()), this.rate, this.#context.destination);
  }

  close() {
    this.#closeMicrophone();
    this.#context.close();
  }

  #closeMicrophone() {
    for (const track of this.#stream?.getTracks() ?? []) track.stop();
  }
}
