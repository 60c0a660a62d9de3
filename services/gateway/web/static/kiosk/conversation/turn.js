// One question and its answer, from the tap to the last sample played.

import { Loudness, levelOf } from "../audio/loudness.js";
import { Patience } from "./outage-timer.js";
import { Reply } from "./reply.js";

const MAX_UTTERANCE_S = 60;
export const FIRST_SERVER_TURN = 2 ** 31;
const UNHEARD = "I didn't hear anything. Tap, and ask again.";
const LOST = "Sorry, something went wrong. Tap, and ask again.";

/**
 * @typedef {object} Parts
 * @property {import("../audio/audio-manager.js").AudioHub} audio
 * @property {import("./hands-free.js").HandsFree} handsFree
 * @property {import("./connection.js").Link} link
 * @property {import("./offline-phrases.js").Phrases} phrases
 * @property {import("../screen/view.js").View} view
 * @property {() => number} takeNumber
 *
 * @typedef {object} Bookmark
 * @property {number | null} number
 * @property {string} key
 * @property {string} question
 * @property {import("./reply.js").Place} [place]
 * @property {string} [cause] why the gateway began to listen
 * @property {number} [preRollMs]
 */

export class Turn {
  /** @type {number | null} null until the gateway has been told of it */
  number = null;
  /** @type {TurnState} */
  state = "opening";
  /** @type {{ type: "played", turn: number, samples: number, final: true } | undefined} */
  report; // the last `played`, once it is over
  question = "";
  isOverOnTheBox = false;
  #cause;
  #parts;
  #reply;
  #loudness;
  /** @type {string} */
  #key = crypto.randomUUID();
  /** @type {Patience | undefined} */
  #patience;
  /** @type {{ close: () => void, finish: () => void } | undefined} */
  #microphone;
  /** @type {Int16Array<ArrayBuffer>[]} kept until it is transcribed, in case it is sent again */
  #utterance = [];
  #samples = 0;
  #finished = false;
  #ended = false;

  /**
   * @param {Parts} parts
   * @param {Partial<Bookmark>} known a typed question, the server's turn, or one from before a reload
   */
  constructor(parts, { number = null, key, question = "", place, cause, preRollMs = 0 } = {}) {
    this.#cause = cause;
    this.#parts = parts;
    this.#loudness = new Loudness(parts.audio.graph.context.sampleRate);
    this.#reply = new Reply(parts.audio, () => this.#onSound(), place);
    [this.number, this.#key, this.question] = [number, key ?? this.#key, question];
    parts.audio.take("standby", this);
    // The last answer stays on the screen until there are words to replace it.
    const isFollowUp = cause === "follow_up" && !question;
    if (!isFollowUp) {
      parts.view.begin(this.#isUnasked ? "" : question);
      this.#showAnswer();
    }
    if (question) {
      this.#begin("thinking");
      return;
    }
    if (cause) {
      this.#utterance = parts.handsFree.recent(preRollMs);
      this.#begin(isFollowUp ? "following" : "listening");
    } else this.#enter("opening");
    this.#microphone = parts.handsFree.microphone({
      onAudio: (pcm) => this.#onSpeech(pcm),
      onFinished: () => this.#onFinished(),
      onFault: (message) => this.#fail(message),
    });
  }

  get #isUnasked() {
    return (this.number ?? 0) >= FIRST_SERVER_TURN && !this.#cause;
  }

  /** Where to resume after a reconnection. */
  get place() {
    return this.state === "idle" ? {} : { turn: this.number, received: this.#reply.received };
  }

  /** What a reloaded page needs, to go on with it. @returns {Bookmark | null} */
  get bookmark() {
    if (this.state === "idle" || !this.question) return null;
    const { number, question } = this;
    return { number, key: this.#key, question, place: this.#reply.place, cause: this.#cause };
  }

  done() {
    this.#enter("thinking");
    this.#microphone?.finish();
  }

  cancel() {
    if (this.state === "idle") return;
    this.#close();
    this.#send("cancel");
  }

  /** @param {boolean} resend */
  onReady(resend) {
    if (this.state === "idle" || this.state === "opening") return;
    if (this.number !== null && !resend) {
      this.#reply.rewind(this.#reply.received);
      if (this.#finished && !this.question) this.#send("done");
      return this.#onProgress();
    }
    // The gateway knows nothing of this turn. An answer that has begun is never begun again.
    this.number = null;
    if (this.#ended) return;
    if (this.#reply.text) return this.#giveUp();
    this.#reply.rewind(0);
    this.#open();
  }

  /** @param {TurnFrame} frame */
  onFrame(frame) {
    const { view, phrases } = this.#parts;
    switch (frame.type) {
      case "state":
        return this.#onState(frame.state);
      case "heard":
        if (this.state === "following") {
          view.begin("");
          this.#enter("listening");
        }
        if (frame.final) [this.question, this.#utterance] = [frame.text, []];
        return view.heard(frame.text);
      case "show":
        return view.show(frame.emotion, frame.cards);
      case "piece":
        phrases.hush();
        this.#reply.addPiece(frame);
        if (frame.kind === "filler") this.#patience?.noteFiller();
        return this.#showAnswer();
      case "piece_end":
        this.#reply.received = frame.offset;
        return;
      case "end":
        return this.#onEnd(frame);
    }
  }

  /** @param {Int16Array} pcm */
  onAudio(pcm) {
    this.#reply.addAudio(pcm);
  }

  /** Listening starts with the microphone, and idling once the speaker has finished.
   * @param {TurnState} state */
  #onState(state) {
    this.isOverOnTheBox = state === "idle";
    if (state === "idle" && this.#parts.audio.isBlocked) return this.#close(); // it never will
    if (state === "listening" || state === "idle") return;
    this.#microphone?.close();
    this.#finished = true;
    if (this.state === "following") this.#parts.view.begin("");
    this.#enter(state);
  }

  #onSound() {
    if (this.#reply.sounding?.kind === "answer") this.#patience?.noteSound();
    this.#showAnswer();
    this.#onProgress();
  }

  #showAnswer() {
    this.#parts.view.answer(this.#reply.text, this.#reply.said);
  }

  #onLongWait() {
    if (this.#isUnasked) return; // no one is waiting for it
    if (this.state === "following") return this.cancel();
    if (this.state === "listening") {
      // No gateway is there to find the end of the question.
      this.#microphone?.close();
      this.#onFinished();
      this.#enter("thinking");
    }
    this.#parts.phrases.say("one_moment");
  }

  #giveUp() {
    this.cancel();
    if (this.#isUnasked) return;
    this.#parts.view.puzzle(LOST);
    this.#parts.phrases.say("apology");
  }

  /** @param {Int16Array<ArrayBuffer>} pcm */
  #onSpeech(pcm) {
    const { audio, link, view } = this.#parts;
    this.#utterance.push(pcm);
    this.#samples += pcm.length;
    view.level(levelOf(pcm));
    // Not at the tap: the gateway would give up while the browser asked for permission.
    if (this.state === "opening") return this.#begin("listening");
    link.send(pcm);
    if (this.#loudness.isSpeech(pcm)) this.#patience?.noteSound();
    const full = this.#samples >= MAX_UTTERANCE_S * audio.graph.context.sampleRate;
    if (full && this.state === "listening") this.done();
  }

  #onFinished() {
    this.#finished = true;
    this.#send("done");
  }

  /** @param {TurnState} state */
  #begin(state) {
    this.#enter(state);
    this.#patience = new Patience(this.#parts.link, {
      onLongWait: () => this.#onLongWait(),
      onTooLong: () => this.#giveUp(),
    });
    if (this.#parts.link.ready && this.number === null) this.#open();
  }

  #open() {
    this.number = this.#parts.takeNumber();
    if (this.question) return this.#send("ask", { key: this.#key, text: this.question });
    this.#send("listen", { key: this.#key });
    for (const pcm of this.#utterance) this.#parts.link.send(pcm);
    if (this.#finished) this.#send("done");
  }

  #onProgress() {
    const { speaker } = this.#reply;
    if (!speaker) return;
    const mic_offset = this.#parts.handsFree.micOffset(speaker.frame);
    if (this.#ended && speaker.isQuiet) this.#close();
    else this.#send("played", { samples: speaker.played, mic_offset });
  }

  /** @param {End} end */
  #onEnd(end) {
    const { view } = this.#parts;
    this.#ended = true;
    if (this.state !== "following") view.timings(end);
    if (end.outcome === "unheard" && this.state !== "following") view.heard("");
    if (end.outcome === "unheard" && !this.#cause) view.puzzle(UNHEARD);
    if (end.outcome === "failed") view.puzzle(this.#reply.text ? "" : LOST);
    if (end.outcome === "cancelled" || !this.#reply.speaker) this.#close();
    else this.#onProgress();
  }

  /** @param {string} message */
  #fail(message) {
    this.cancel();
    this.#parts.view.notice("turn", message);
  }

  #close() {
    const { speaker, text } = this.#reply;
    this.#microphone?.close();
    this.#patience?.close();
    this.#utterance = [];
    speaker?.close();
    if (speaker && this.number !== null) {
      this.report = { type: "played", turn: this.number, samples: speaker.played, final: true };
      this.#parts.link.send(this.report);
    }
    if (text) this.#parts.view.remember({ question: this.question, answer: text });
    this.#parts.audio.release("standby", this);
    this.#parts.handsFree.onTurnOver();
    this.#enter("idle");
  }

  /** @param {TurnState} state */
  #enter(state) {
    this.state = state;
    this.#parts.audio[state === "listening" ? "take" : "release"]("question", this);
    this.#parts.view.state(state);
  }

  /** @param {string} type */
  #send(type, fields = {}) {
    if (this.number !== null) this.#parts.link.send({ type, turn: this.number, ...fields });
  }
}
