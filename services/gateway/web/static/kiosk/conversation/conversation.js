// Routes taps and the gateway's frames to the current turn, hands-free listening and the widgets.

import { playWakeChime } from "../audio/wake-chime.js";
import { Widgets } from "../widgets/widgets.js";
import { Connection } from "./connection.js";
import { HandsFree } from "./hands-free.js";
import { OfflinePhrases } from "./offline-phrases.js";
import { saveTurnOnPageHide, takeSavedTurn } from "./saved-turn.js";
import { FIRST_SERVER_TURN, Turn } from "./turn.js";

const LISTENING_CAUSES = ["wake", "follow_up", "interruption", "speech"];

/**
 * @typedef {object} Callbacks
 * @property {(settings: Settings) => void} onSettings
 * @property {() => Promise<void>} pair resolves once the owner has approved this device
 */

/** The kiosk's session with the gateway. It has at most one turn in progress. */
export class Conversation {
  widgets;
  #view;
  #connection;
  #phrases;
  #handsFree;
  #turnDeps;
  #callbacks;
  /** @type {Turn | undefined} */
  #turn;
  /** @type {Turn["finalReport"]} resent after a reconnection, in case the gateway missed it */
  #lastFinalReport;
  #nextTurnNumber = 1;
  #isResetPending = false;
  #settingsJson = ""; // the last settings received on this connection

  /** @param {AudioManager} audio @param {View} view @param {Callbacks} callbacks */
  constructor(audio, view, callbacks) {
    this.#view = view;
    this.#callbacks = callbacks;
    this.#phrases = new OfflinePhrases(audio);
    this.#connection = new Connection(audio.graph.context.sampleRate, {
      resumePoint: () => this.#turn?.resumePoint,
      inTurn: () => this.#inTurn,
      onReady: (frame, resumed) => this.#onReady(frame, resumed),
      onFrame: (frame) => this.#onFrame(frame),
      onAudio: (turn, pcm) => this.#activeTurn(turn)?.onAudio(pcm),
      onDisconnected: (message, isFinal) => this.#onDisconnected(message, isFinal),
      onUnauthorized: () => this.#onUnauthorized(),
    });
    this.widgets = new Widgets(audio, view, this.#connection);
    this.#handsFree = new HandsFree(audio, this.#connection, view);
    const [connection, handsFree, phrases] = [this.#connection, this.#handsFree, this.#phrases];
    const nextTurnNumber = () => this.#nextTurnNumber++;
    this.#turnDeps = { audio, connection, handsFree, phrases, view, nextTurnNumber };
    const savedTurn = takeSavedTurn();
    if (savedTurn) this.#turn = new Turn(this.#turnDeps, savedTurn);
    saveTurnOnPageHide(() => this.#turn?.saved);
    audio.graph.loaded.then(() => connection.connect()); // the first message may be audio
  }

  get isIdle() {
    return this.#connection.ready && !this.#inTurn && !this.widgets.isBusy;
  }

  tap() {
    if (this.#turn?.state === "listening") this.#turn.finishListening();
    else if (this.#turn?.state !== "opening") this.ask();
  }

  /** @param {string} question typed, or empty to listen for one */
  ask(question = "") {
    this.#connection.connect();
    this.cancel();
    this.#startTurn({ question });
  }

  /** Stops whichever comes first: the ringing, the turn, or the music. */
  stop() {
    if (this.widgets.schedule.stopRinging()) return;
    if (this.#turn?.state === "listening") return this.#turn.finishListening();
    if (!this.#inTurn) this.widgets.stopMusic();
    this.cancel();
  }

  cancel() {
    this.#phrases.stop();
    this.#turn?.cancel();
  }

  startOver() {
    this.cancel();
    this.#view.reset();
    this.#isResetPending = !this.#connection.ready;
    this.#connection.send({ type: "reset" });
  }

  /** @param {Partial<import("./turn.js").SavedTurn>} init */
  #startTurn(init) {
    this.#lastFinalReport = this.#turn?.finalReport ?? this.#lastFinalReport;
    this.#turn = new Turn(this.#turnDeps, init);
  }

  get #inTurn() {
    return Boolean(this.#turn && this.#turn.state !== "idle");
  }

  /** @param {number | undefined} number */
  #activeTurn(number) {
    return this.#inTurn && this.#turn?.number === number ? this.#turn : undefined;
  }

  /** @param {Exclude<Frame, ReadyFrame>} frame */
  #onFrame(frame) {
    if (frame.type === "sync") {
      this.#onSync(frame);
      this.widgets.onSync(frame);
    } else if (frame.type === "acted") {
      this.widgets.onActed(frame);
    } else if (frame.type === "begin") {
      this.#onBegin(frame);
    } else if (frame.type === "duck") {
      this.#handsFree.duck(frame.on);
    } else if (frame.type === "error") {
      if (frame.code === "bad_frame") this.#activeTurn(frame.turn)?.cancel();
      this.#view.notices.set("turn", frame.message);
    } else {
      this.#activeTurn(frame.turn)?.onFrame(frame);
      if (frame.type === "end") this.#phrases.fetch();
    }
  }

  /** @param {BeginFrame} begin */
  #onBegin({ turn: number, key, cause, pre_roll_ms: preRollMs }) {
    const listens = LISTENING_CAUSES.includes(cause);
    if (listens && this.#turn?.isIdleOnGateway) this.cancel();
    if (this.#inTurn) return; // a tap takes priority; the gateway repeats an announcement later
    if (listens && !this.#handsFree.isOpen)
      return this.#connection.send({ type: "cancel", turn: number });
    if (cause === "wake") playWakeChime(this.#turnDeps.audio.graph);
    const init = listens ? { cause, preRollMs } : { question: `(${cause})` };
    this.#startTurn({ number, key, ...init });
  }

  /** @param {SyncFrame} sync */
  #onSync({ settings, history }) {
    // The turn in progress adds itself to the history when it ends.
    const isCurrentTurn =
      this.#inTurn && history[history.length - 1]?.question === this.#turn?.question;
    this.#view.history.replace(isCurrentTurn ? history.slice(0, -1) : history);
    // Most syncs are for a timer or a list, and must not overwrite edits in the settings form.
    if (this.#settingsJson === JSON.stringify(settings)) return;
    this.#settingsJson = JSON.stringify(settings);
    this.#callbacks.onSettings(settings);
    this.#handsFree.configure(settings);
    this.#phrases.fetch();
  }

  /** @param {ReadyFrame} ready @param {boolean} resumed */
  #onReady({ next_turn, resend }, resumed) {
    const report = this.#turn?.finalReport ?? this.#lastFinalReport;
    const isKnownTurn = report && (report.turn < next_turn || report.turn >= FIRST_SERVER_TURN);
    this.#handsFree.onReady();
    if (resumed && isKnownTurn) this.#connection.send(report);
    if (this.#isResetPending) this.#connection.send({ type: "reset" });
    [this.#nextTurnNumber, this.#isResetPending, this.#settingsJson] = [next_turn, false, ""];
    this.#view.notices.set("connection", "");
    this.#turn?.onReady(resend);
    this.widgets.onReady();
    if (!resumed) {
      this.#lastFinalReport = undefined;
      if (!this.#inTurn) this.#turn = undefined;
    }
  }

  /** @param {string} message @param {boolean} isFinal */
  #onDisconnected(message, isFinal) {
    if (isFinal) this.cancel();
    if (isFinal) this.#handsFree.configure(undefined);
    this.#handsFree.duck(false);
    this.#view.notices.set("connection", message);
  }

  async #onUnauthorized() {
    this.#onDisconnected("", true);
    this.#view.reset();
    this.widgets.clear();
    await this.#callbacks.pair();
    this.#connection.connect();
  }
}
