// Joins the buttons and the socket to the current turn.

import { Link } from "./link.js";
import { Phrases } from "./phrases.js";
import { Turn } from "./turn.js";

export class Conversation {
  #audio;
  #view;
  #link;
  #phrases;
  #session = null;
  #turn = null;
  #lastReport = null; // of how much of an answer was heard, which the gateway may have missed
  #nextTurn = 1;

  constructor(audio, view) {
    this.#audio = audio;
    this.#view = view;
    this.#phrases = new Phrases(audio);
    this.#link = new Link(audio.context.sampleRate, {
      place: () => this.#turn?.place,
      inTurn: () => Boolean(this.#turn) && this.#turn.state !== "idle",
      onFrame: (frame) => this.#onFrame(frame),
      onAudio: (turn, pcm) => this.#current(turn)?.onAudio(pcm),
      onDown: (message, forGood) => this.#onDown(message, forGood),
    });
  }

  tap() {
    this.#audio.context.resume(); // a browser allows sound to start only inside a tap
    this.#link.wake();
    if (this.#turn?.state === "listening") return this.#turn.done();
    if (this.#turn?.state === "opening") return;
    this.stop();
    if (this.#link.ready) this.#view.notice("");
    this.#lastReport = this.#turn?.report ?? this.#lastReport;
    const takeNumber = () => this.#nextTurn++;
    this.#turn = new Turn(this.#audio, this.#link, this.#view, this.#phrases, takeNumber);
  }

  stop() {
    this.#phrases.hush();
    this.#turn?.cancel();
  }

  #current(number) {
    const turn = this.#turn;
    return turn && turn.number === number && turn.state !== "idle" ? turn : null;
  }

  #onFrame(frame) {
    if (frame.type === "ready") {
      this.#onReady(frame);
    } else if (frame.type === "error") {
      this.#view.notice(frame.message);
    } else {
      this.#current(frame.turn)?.onFrame(frame);
      if (frame.type === "end") this.#phrases.fetch();
    }
  }

  #onReady({ session, next_turn, resend }) {
    const resumed = session === this.#session;
    const report = this.#turn?.report ?? this.#lastReport;
    if (resumed && report?.turn < next_turn) this.#link.send(report);
    [this.#session, this.#nextTurn] = [session, next_turn];
    this.#view.notice("");
    this.#turn?.onReady(resend);
    if (!resumed) {
      this.#lastReport = null;
      if (this.#turn?.state === "idle") this.#turn = null;
    }
    this.#phrases.fetch();
  }

  #onDown(message, forGood) {
    if (forGood) this.stop();
    this.#view.notice(message);
  }
}
