// Speech playback.

/** Feeds one reply's audio to the playback worklet, and tracks how much has been played. */
export class Speaker {
  contextFrame = 0; // the context frame at which `played` was reached
  #audio;
  #node;
  #start;
  #rewinds = 0;
  #pauseIfDucked = () => this.#node.port.postMessage(this.#audio.isDucked);

  /**
   * @param {AudioManager} audio whose worklets have loaded
   * @param {() => void} onProgress
   * @param {number} start the offset in the reply of the first sample that it will be given
   */
  constructor(audio, onProgress, start = 0) {
    this.#audio = audio;
    this.#start = this.received = this.played = start;
    const mono = { numberOfInputs: 0, outputChannelCount: [1] };
    this.#node = new AudioWorkletNode(audio.graph.context, "playback", mono);
    this.#node.connect(audio.graph.output);
    this.#node.port.onmessage = ({ data }) => {
      if (data.rewinds < this.#rewinds) return; // a report from before the last rewind
      [this.played, this.contextFrame] = [this.#start + data.played, data.contextFrame];
      onProgress();
    };
    audio.addEventListener("change", this.#pauseIfDucked);
    audio.acquire("speaker", this);
  }

  get isDrained() {
    return this.played === this.received;
  }

  /** @param {Int16Array} pcm */
  add(pcm) {
    this.received += pcm.length;
    this.#node.port.postMessage(pcm.slice());
  }

  /**
   * Discards audio after `offset`. An incomplete piece is resent whole, perhaps in another voice.
   * @param {number} offset
   */
  rewind(offset) {
    if (offset >= this.received) return;
    [this.received, this.played] = [offset, Math.min(this.played, offset)];
    this.#start = Math.min(this.#start, offset);
    this.#rewinds++;
    this.#node.port.postMessage(offset - this.#start);
  }

  close() {
    this.#audio.removeEventListener("change", this.#pauseIfDucked);
    this.#node.port.onmessage = null;
    this.#node.port.postMessage(null);
    this.#node.disconnect();
    this.#audio.release("speaker", this);
  }
}
