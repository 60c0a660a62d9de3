// Joins the buttons and the socket to the current turn.

import { Link } from "./link.js";
import { Turn } from "./turn.js";

export class Conversation {
  #audio;
  #view;
  #link;
  #turn = null;
  #nextTurn = 1;

  constructor(audio, view) {
    this.#audio = audio;
    this.#view = view;
    this.#link = new Link(audio.context.sampleRate, {
      place: () => this.#turn?.place,
      onFrame: (frame) => this.#onFrame(frame),
      onAudio: (turn, offset, pcm) => this.#current(turn)?.onAudio(offset, pcm),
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
    this.#turn = new Turn(this.#audio, this.#link, this.#view, () => this.#nextTurn++);
  }

  stop() {
    this.#turn?.cancel();
  }

  #current(number) {
    const turn = this.#turn;
    return turn && turn.number === number && turn.state !== "idle" ? turn : null;
  }

  #onFrame(frame) {
    if (frame.type === "ready") {
      this.#view.notice("");
      this.#nextTurn = frame.next_turn;
      this.#turn?.onReady(frame.resend);
    } else if (frame.type === "error") {
      this.#view.notice(frame.message);
    } else {
      this.#current(frame.turn)?.onFrame(frame);
    }
  }

  #onDown(message, forGood) {
    if (forGood) this.stop();
    this.#view.notice(message);
  }
}
