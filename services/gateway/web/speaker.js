// The sound of one reply.

export class Speaker {
  received = 0;
  played = 0;
  #node;

  constructor({ context }, onProgress) {
    const mono = { numberOfInputs: 0, outputChannelCount: [1] };
    this.#node = new AudioWorkletNode(context, "playback", mono);
    this.#node.connect(context.destination);
    this.#node.port.onmessage = ({ data }) => {
      this.played = data;
      onProgress();
    };
  }

  /** After a reconnection, a torn piece comes again from its start. */
  add(offset, pcm) {
    const fresh = pcm.slice(Math.max(0, this.received - offset));
    this.received += fresh.length;
    this.#node.port.postMessage(fresh);
  }

  close() {
    this.#node.port.onmessage = null;
    this.#node.port.postMessage(null);
    this.#node.disconnect();
  }
}
