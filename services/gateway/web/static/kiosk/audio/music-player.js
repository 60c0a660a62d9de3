// The element that plays music. Its level is set in the graph, as an iPad ignores its own volume.

const DUCKED = 0.15;
const FADE_S = 0.03;

export class Deck {
  #audio;
  #listener;
  #volume = 1;
  /** @type {{ graph: import("./graph.js").Graph, element: HTMLAudioElement, gain?: GainNode } | undefined} */
  #parts;

  /**
   * @param {import("./audio-manager.js").AudioHub} audio
   * @param {{ onEnded: () => void, onFault: () => void }} listener
   */
  constructor(audio, listener) {
    this.#audio = audio;
    this.#listener = listener;
    audio.addEventListener("change", () => this.#setLevel());
    // Safari lets an element play only if a tap has touched it.
    document.addEventListener("click", () => {
      const { element } = this.#current();
      if (element.hasAttribute("src")) element.play().catch(() => {});
      else element.load();
    });
  }

  get position() {
    return this.#parts?.element.currentTime ?? 0;
  }

  /** @param {number} volume from 0 to 1 */
  setVolume(volume) {
    this.#volume = volume;
    this.#setLevel();
  }

  /** @param {string} url @param {number} from seconds */
  play(url, from) {
    const parts = this.#current();
    const { graph, element } = parts;
    if (!parts.gain) {
      parts.gain = new GainNode(graph.context, { gain: 0 });
      graph.context.createMediaElementSource(element).connect(parts.gain);
      parts.gain.connect(graph.volume);
    }
    this.#audio.take("music", this);
    [element.onended, element.onerror] = [this.#listener.onEnded, this.#listener.onFault];
    element.src = url;
    if (from) element.currentTime = from;
    element.play().catch(() => {}); // if it is blocked, the next tap starts it
  }

  stop() {
    const element = this.#parts?.element;
    if (!element?.hasAttribute("src")) return;
    element.onended = element.onerror = null;
    element.removeAttribute("src");
    element.load(); // which closes its connection
    this.#audio.release("music", this);
  }

  /** An element can be joined to only one context. */
  #current() {
    const { graph } = this.#audio;
    if (this.#parts?.graph !== graph) this.#parts = { graph, element: new Audio() };
    return this.#parts;
  }

  #setLevel() {
    const level = this.#volume ** 2 * (this.#audio.wantsQuiet ? DUCKED : 1);
    this.#parts?.gain?.gain.setTargetAtTime(level, this.#parts.graph.context.currentTime, FADE_S);
  }
}
