// Plays music through an audio element.

const DUCKED_GAIN = 0.15;
const FADE_S = 0.03;

/** Streams a URL. Its volume is a gain node, since an iPad ignores an element's own volume. */
export class MusicPlayer {
  #audio;
  #callbacks;
  #volume = 1;
  /** @type {{ graph: AudioGraph, element: HTMLAudioElement, gain?: GainNode } | undefined} */
  #nodes;

  /** @param {AudioManager} audio @param {{ onEnded: () => void, onError: () => void }} callbacks */
  constructor(audio, callbacks) {
    this.#audio = audio;
    this.#callbacks = callbacks;
    audio.addEventListener("change", () => this.#setLevel());
    // Safari lets an element play only after it has been used during a tap.
    document.addEventListener("click", () => {
      const { element } = this.#currentNodes();
      if (element.hasAttribute("src")) element.play().catch(() => {});
      else element.load();
    });
  }

  get position() {
    return this.#nodes?.element.currentTime ?? 0;
  }

  /** @param {number} volume from 0 to 1 */
  setVolume(volume) {
    this.#volume = volume;
    this.#setLevel();
  }

  /** @param {string} url @param {number} startS */
  play(url, startS) {
    const nodes = this.#currentNodes();
    const { graph, element } = nodes;
    if (!nodes.gain) {
      nodes.gain = new GainNode(graph.context, { gain: 0 });
      graph.context.createMediaElementSource(element).connect(nodes.gain);
      nodes.gain.connect(graph.volume);
    }
    this.#audio.acquire("music", this);
    [element.onended, element.onerror] = [this.#callbacks.onEnded, this.#callbacks.onError];
    element.src = url;
    if (startS) element.currentTime = startS;
    element.play().catch(() => {}); // if it is blocked, the next tap starts it
  }

  stop() {
    const element = this.#nodes?.element;
    if (!element?.hasAttribute("src")) return;
    element.onended = element.onerror = null;
    element.removeAttribute("src");
    element.load(); // closes the stream
    this.#audio.release("music", this);
  }

  /** An element can connect to only one context, so each new graph needs a new one. */
  #currentNodes() {
    const { graph } = this.#audio;
    if (this.#nodes?.graph !== graph) this.#nodes = { graph, element: new Audio() };
    return this.#nodes;
  }

  #setLevel() {
    const level = this.#volume ** 2 * (this.#audio.shouldDuckMusic ? DUCKED_GAIN : 1);
    this.#nodes?.gain?.gain.setTargetAtTime(level, this.#nodes.graph.context.currentTime, FADE_S);
  }
}
