// Joins the controls and the socket to the current turn.

import { chime } from "../audio/wake-chime.js";
import { House } from "../widgets/widgets.js";
import { Link } from "./connection.js";
import { HandsFree } from "./hands-free.js";
import { Phrases } from "./offline-phrases.js";
import { keepBookmark, takeBookmark } from "./saved-turn.js";
import { FIRST_SERVER_TURN, Turn } from "./turn.js";

const LISTENING_CAUSES = ["wake", "follow_up", "interruption", "speech"];

/**
 * @typedef {object} Listener
 * @property {(settings: Settings) => void} onSettings
 * @property {() => Promise<void>} pair resolves once the device has been let in
 */

export class Conversation {
  house;
  #view;
  #link;
  #phrases;
  #handsFree;
  #parts;
  #listener;
  /** @type {Turn | undefined} */
  #turn;
  /** @type {Turn["report"]} of how much of an answer was heard, which the gateway may have missed */
  #lastReport;
  #nextTurn = 1;
  #owesReset = false;
  #settings = ""; // the last on this socket

  /**
   * @param {import("../audio/audio-manager.js").AudioHub} audio
   * @param {import("../screen/view.js").View} view
   * @param {Listener} listener
   */
  constructor(audio, view, listener) {
    this.#view = view;
    this.#listener = listener;
    this.#phrases = new Phrases(audio);
    this.#link = new Link(audio.graph.context.sampleRate, {
      place: () => this.#turn?.place,
      inTurn: () => this.#inTurn,
      onReady: (frame, resumed) => this.#onReady(frame, resumed),
      onFrame: (frame) => this.#onFrame(frame),
      onAudio: (turn, pcm) => this.#current(turn)?.onAudio(pcm),
      onDown: (message, forGood) => this.#onDown(message, forGood),
      onStranger: () => this.#onStranger(),
    });
    const [link, phrases] = [this.#link, this.#phrases];
    this.house = new House(audio, view, {
      send: (frame) => link.send(frame),
      session: () => link.session,
    });
    this.#handsFree = new HandsFree(audio, link, view);
    const handsFree = this.#handsFree;
    this.#parts = { audio, handsFree, link, view, phrases, takeNumber: () => this.#nextTurn++ };
    const bookmark = takeBookmark();
    if (bookmark) this.#turn = new Turn(this.#parts, bookmark);
    keepBookmark(() => this.#turn?.bookmark);
    audio.graph.loaded.then(() => link.wake()); // since sound may be the first thing to arrive
  }

  get isSettled() {
    return this.#link.ready && !this.#inTurn && !this.house.isBusy;
  }

  tap() {
    if (this.#turn?.state === "listening") this.#turn.done();
    else if (this.#turn?.state !== "opening") this.ask();
  }

  /** @param {string} question typed, or empty to listen for one */
  ask(question = "") {
    this.#link.wake();
    this.cancel();
    this.#startTurn({ question });
  }

  /** It takes the ring, then the speech, then the music. */
  stop() {
    if (this.house.deadlines.stop()) return;
    if (this.#turn?.state === "listening") return this.#turn.done();
    if (!this.#inTurn) this.house.stopMusic();
    this.cancel();
  }

  cancel() {
    this.#phrases.hush();
    this.#turn?.cancel();
  }

  startOver() {
    this.cancel();
    this.#view.forget();
    this.#owesReset = !this.#link.ready;
    this.#link.send({ type: "reset" });
  }

  /** @param {Partial<import("./turn.js").Bookmark>} known */
  #startTurn(known) {
    this.#lastReport = this.#turn?.report ?? this.#lastReport;
    this.#turn = new Turn(this.#parts, known);
  }

  get #inTurn() {
    return Boolean(this.#turn && this.#turn.state !== "idle");
  }

  /** @param {number | undefined} number */
  #current(number) {
    return this.#inTurn && this.#turn?.number === number ? this.#turn : undefined;
  }

  /** @param {Exclude<Frame, Ready>} frame */
  #onFrame(frame) {
    if (frame.type === "sync") {
      this.#onSync(frame);
      this.house.onSync(frame);
    } else if (frame.type === "acted") {
      this.house.onActed(frame);
    } else if (frame.type === "begin") {
      this.#onBegin(frame);
    } else if (frame.type === "duck") {
      this.#handsFree.duck(frame.on);
    } else if (frame.type === "error") {
      if (frame.code === "bad_frame") this.#current(frame.turn)?.cancel();
      this.#view.notice("turn", frame.message);
    } else {
      this.#current(frame.turn)?.onFrame(frame);
      if (frame.type === "end") this.#phrases.fetch();
    }
  }

  /** @param {Begin} begin */
  #onBegin({ turn: number, key, cause, pre_roll_ms: preRollMs }) {
    const listens = LISTENING_CAUSES.includes(cause);
    if (listens && this.#turn?.isOverOnTheBox) this.cancel();
    if (this.#inTurn) return; // a tap wins, and what was to be said comes again afterwards
    if (listens && !this.#handsFree.isOpen)
      return this.#link.send({ type: "cancel", turn: number });
    if (cause === "wake") chime(this.#parts.audio.graph);
    const known = listens ? { cause, preRollMs } : { question: `(${cause})` };
    this.#startTurn({ number, key, ...known });
  }

  /** @param {Sync} sync */
  #onSync({ settings, history }) {
    // The turn in progress is added when it ends.
    const isOurs = this.#inTurn && history[history.length - 1]?.question === this.#turn?.question;
    this.#view.history(isOurs ? history.slice(0, -1) : history);
    // Most are sent for a timer or a list, and must not undo what is being typed in the settings.
    if (this.#settings === JSON.stringify(settings)) return;
    this.#settings = JSON.stringify(settings);
    this.#listener.onSettings(settings);
    this.#handsFree.configure(settings);
    this.#phrases.fetch();
  }

  /** @param {Ready} ready @param {boolean} resumed */
  #onReady({ next_turn, resend }, resumed) {
    const report = this.#turn?.report ?? this.#lastReport;
    const isKnown = report && (report.turn < next_turn || report.turn >= FIRST_SERVER_TURN);
    this.#handsFree.onReady();
    if (resumed && isKnown) this.#link.send(report);
    if (this.#owesReset) this.#link.send({ type: "reset" });
    [this.#nextTurn, this.#owesReset, this.#settings] = [next_turn, false, ""];
    this.#view.notice("link", "");
    this.#turn?.onReady(resend);
    this.house.onReady();
    if (!resumed) {
      this.#lastReport = undefined;
      if (!this.#inTurn) this.#turn = undefined;
    }
  }

  /** @param {string} message @param {boolean} forGood */
  #onDown(message, forGood) {
    if (forGood) this.cancel();
    if (forGood) this.#handsFree.configure(undefined);
    this.#handsFree.duck(false);
    this.#view.notice("link", message);
  }

  async #onStranger() {
    this.#onDown("", true);
    this.#view.forget();
    this.house.clear();
    await this.#listener.pair();
    this.#link.wake();
  }
}
