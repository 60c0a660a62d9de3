// The music widget, for radio stations and music files.

import { ApiError, requestJson } from "../../common/api.js";
import { byId, make } from "../../common/dom.js";
import { MusicPlayer } from "../audio/music-player.js";
import { iconButton } from "./buttons.js";

const MAX_VOLUME = 10;
const MAX_TRIES = 3;
const RETRY_MS = 1000;
const STABLE_AFTER_S = 10; // playing this long resets the count of failures

/** Plays and shows the media named in `sync`, and retries a stream that fails. */
export class Music {
  #player;
  #sendAction;
  #connection;
  /** @type {Media | null} */
  #media = null;
  #resumeAtS = 0;
  #failures = 0;
  #attempt = 0;

  /** @param {AudioManager} audio @param {SendAction} sendAction @param {Connection} connection */
  constructor(audio, sendAction, connection) {
    this.#sendAction = sendAction;
    this.#connection = connection;
    this.#player = new MusicPlayer(audio, {
      onEnded: () => this.#onEnded(),
      onError: () => this.#onError(),
    });
  }

  get isPlaying() {
    return this.#media?.state === "playing";
  }

  /** @param {Media | null} media */
  update(media) {
    const previous = this.#media;
    if (JSON.stringify(media) === JSON.stringify(previous)) return;
    this.#media = media;
    this.#show();
    this.#player.setVolume((media?.volume ?? 0) / MAX_VOLUME);
    if (media?.stamp === previous?.stamp && media?.state === previous?.state) return;
    this.#stopPlayer();
    this.#failures = 0;
    if (media?.stamp !== previous?.stamp) this.#resumeAtS = 0;
    if (this.isPlaying) this.#start();
  }

  /** Stops at once, even if the gateway is unreachable. */
  stop() {
    if (!this.#media) return;
    this.#sendMediaAction("stop");
    this.update(null);
  }

  async #start() {
    const attempt = ++this.#attempt;
    try {
      const { session } = this.#connection;
      const { url } = await requestJson("POST", "/api/media/ticket", { session });
      if (attempt === this.#attempt) this.#player.play(url, this.#resumeAtS);
    } catch (error) {
      const isUnreachable = error instanceof ApiError && error.status === 0;
      if (attempt === this.#attempt) isUnreachable ? this.#retry() : this.#onError();
    }
  }

  #retry() {
    const attempt = this.#attempt;
    setTimeout(() => attempt === this.#attempt && this.#start(), RETRY_MS);
  }

  #stopPlayer() {
    this.#attempt++;
    if (this.#media?.kind === "file") this.#resumeAtS = this.#player.position || this.#resumeAtS;
    this.#player.stop();
  }

  #onEnded() {
    if (this.#media?.kind === "file") this.#sendMediaAction("next");
    else this.#onError();
  }

  #onError() {
    this.#failures =
      this.#player.position - this.#resumeAtS > STABLE_AFTER_S ? 1 : this.#failures + 1;
    this.#stopPlayer();
    if (this.#failures < MAX_TRIES) this.#retry();
    else this.#sendMediaAction("lost");
  }

  /** @param {string} verb */
  #sendMediaAction(verb, args = {}) {
    this.#sendAction(`media.${verb}`, { stamp: this.#media?.stamp, ...args });
  }

  #show() {
    const media = this.#media;
    if (!media) return byId("music").replaceChildren();
    const setVolume = (/** @type {number} */ step) => () =>
      this.#sendMediaAction("volume", {
        level: Math.min(Math.max(media.volume + step, 1), MAX_VOLUME),
      });
    const note = `${this.isPlaying ? "Playing" : "Paused"} · volume ${media.volume}`;
    byId("music").replaceChildren(
      make("div", "", make("p", "title", media.title), make("p", "hint", note)),
      iconButton("minus", "Quieter", setVolume(-1)),
      iconButton("plus", "Louder", setVolume(1)),
      this.isPlaying
        ? iconButton("pause", "Pause the music", () => this.#sendMediaAction("pause"))
        : iconButton("play", "Play the music", () => this.#sendMediaAction("resume")),
      iconButton("next", "Next track or station", () => this.#sendMediaAction("next")),
      iconButton("close", "Close the music", () => this.stop()),
    );
  }
}
