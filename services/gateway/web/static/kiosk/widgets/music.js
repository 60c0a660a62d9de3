// Plays what `sync` says is playing, and shows it.

import { call, Refused } from "../../common/api.js";
import { byId, make } from "../../common/dom.js";
import { Deck } from "../audio/music-player.js";
import { iconButton } from "./buttons.js";

const MAX_VOLUME = 10;
const TRIES = 3;
const RETRY_MS = 1000;
const SETTLED_S = 10; // of sound, after which a break counts as a new one

export class Music {
  #deck;
  #act;
  #session;
  /** @type {Playing | null} */
  #media = null;
  #from = 0; // seconds into a track
  #faults = 0;
  #attempt = 0;

  /**
   * @param {import("../audio/audio-manager.js").AudioHub} audio
   * @param {import("../../common/lists.js").Act} act
   * @param {() => string | null} session
   */
  constructor(audio, act, session) {
    this.#act = act;
    this.#session = session;
    this.#deck = new Deck(audio, {
      onEnded: () => this.#onEnded(),
      onFault: () => this.#onFault(),
    });
  }

  get isPlaying() {
    return this.#media?.state === "playing";
  }

  /** @param {Playing | null} media */
  update(media) {
    const before = this.#media;
    if (JSON.stringify(media) === JSON.stringify(before)) return;
    this.#media = media;
    this.#show();
    this.#deck.setVolume((media?.volume ?? 0) / MAX_VOLUME);
    if (media?.stamp === before?.stamp && media?.state === before?.state) return;
    this.#halt();
    this.#faults = 0;
    if (media?.stamp !== before?.stamp) this.#from = 0;
    if (this.isPlaying) this.#start();
  }

  /** It stops at once, even with no server. */
  stop() {
    if (!this.#media) return;
    this.#touch("stop");
    this.update(null);
  }

  async #start() {
    const attempt = ++this.#attempt;
    try {
      const { url } = await call("POST", "/api/media/ticket", { session: this.#session() });
      if (attempt === this.#attempt) this.#deck.play(url, this.#from);
    } catch (error) {
      const isAway = error instanceof Refused && error.status === 0; // which is not its fault
      if (attempt === this.#attempt) isAway ? this.#startSoon() : this.#onFault();
    }
  }

  #startSoon() {
    const attempt = this.#attempt;
    setTimeout(() => attempt === this.#attempt && this.#start(), RETRY_MS);
  }

  #halt() {
    this.#attempt++;
    if (this.#media?.kind === "file") this.#from = this.#deck.position || this.#from;
    this.#deck.stop();
  }

  #onEnded() {
    if (this.#media?.kind === "file") this.#touch("next");
    else this.#onFault();
  }

  #onFault() {
    this.#faults = this.#deck.position - this.#from > SETTLED_S ? 1 : this.#faults + 1;
    this.#halt();
    if (this.#faults < TRIES) this.#startSoon();
    else this.#touch("lost");
  }

  /** @param {string} verb */
  #touch(verb, args = {}) {
    this.#act(`media.${verb}`, { stamp: this.#media?.stamp, ...args });
  }

  #show() {
    const media = this.#media;
    if (!media) return byId("music").replaceChildren();
    const setVolume = (/** @type {number} */ step) => () =>
      this.#touch("volume", { level: Math.min(Math.max(media.volume + step, 1), MAX_VOLUME) });
    const note = `${this.isPlaying ? "Playing" : "Paused"} · volume ${media.volume}`;
    byId("music").replaceChildren(
      make("div", "", make("p", "title", media.title), make("p", "hint", note)),
      iconButton("minus", "Quieter", setVolume(-1)),
      iconButton("plus", "Louder", setVolume(1)),
      this.isPlaying
        ? iconButton("pause", "Pause the music", () => this.#touch("pause"))
        : iconButton("play", "Play the music", () => this.#touch("resume")),
      iconButton("next", "Next track or station", () => this.#touch("next")),
      iconButton("close", "Close the music", () => this.stop()),
    );
  }
}
