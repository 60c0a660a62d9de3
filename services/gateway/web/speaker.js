// The sound of one reply.

export class Speaker {
  received = 0;
  played = 0;
  #node;
  #rewinds = 0;

  constructor({ context }, onProgress) {
    const mono = { numberOfInputs: 0, outputChannelCount: [1] };
    this.#node = new AudioWorkletNode(context, "playback", mono);
    this.#node.connect(context.destination);
    this.#node.port.onmessage = ({ data }) => {
      if (data.rewinds < this.#rewinds) return; // it tells of sound that has been taken back
      this.played = data.played;
      onProgress();
    };
  }

  get isQuiet() {
    return this.played === this.received;
  }

  add(pcm) {
    this.received += pcm.length;
    this.#node.port.postMessage(pcm.slice());
  }

  /** Takes back a torn piece. It comes again from its start, perhaps in another voice. */
  rewind(offset) {
    if (offset >= this.received) return;
    [this.received, this.played] = [offset, Math.min(this.played, offset)];
    this.#rewinds++;
    this.#node.port.postMessage(offset);
  }

  close() {
    this.#node.port.onmessage = null;
    this.#node.port.postMessage(null);
    this.#node.disconnect();
  }
}
