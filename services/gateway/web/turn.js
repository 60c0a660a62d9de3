// One question and its answer, from the tap to the last sample played.

import { Loudness } from "./loudness.js";
import { Microphone } from "./microphone.js";
import { Patience } from "./patience.js";
import { Speaker } from "./speaker.js";

const MAX_UTTERANCE_S = 60;
const UNHEARD = "I didn't hear anything. Tap, and ask again.";
const LOST = "Sorry, something went wrong. Tap, and ask again.";

export class Turn {
  number = null; // until the gateway has been told of it
  state = null;
  report = null; // the last `played`, once it is over
  #audio;
  #link;
  #view;
  #phrases;
  #patience;
  #loudness;
  #takeNumber;
  #key = crypto.randomUUID();
  #microphone;
  #utterance = []; // kept until it is transcribed, in case it must be sent again
  #samples = 0;
  #finished = false;
  #question = null;
  #speaker = null;
  #pieces = [];
  #received = 0;
  #ended = false;

  constructor(audio, link, view, phrases, takeNumber) {
    this.#audio = audio;
    this.#link = link;
    this.#view = view;
    this.#phrases = phrases;
    this.#takeNumber = takeNumber;
    this.#loudness = new Loudness(audio.context.sampleRate);
    view.heard("");
    view.answer("");
    this.#enter("opening");
    this.#microphone = new Microphone(audio, {
      onAudio: (pcm) => this.#onSpeech(pcm),
      onFinished: () => this.#onFinished(),
      onFault: (message) => this.#fail(message),
    });
  }

  /** Where to resume after a reconnection. */
  get place() {
    return this.state === "idle" ? {} : { turn: this.number, received: this.#received };
  }

  done() {
    this.#enter("thinking");
    this.#microphone.finish();
  }

  cancel() {
    if (this.state === "idle") return;
    this.#close();
    this.#send("cancel");
  }

  onReady(resend) {
    if (this.state === "idle" || this.state === "opening") return;
    if (this.number !== null && !resend) {
      this.#rewind(this.#received);
      if (this.#finished && !this.#question) this.#send("done");
      return this.#onProgress();
    }
    // The gateway knows nothing of this turn. An answer that has begun is never begun again.
    this.number = null;
    if (this.#ended) return;
    if (this.#pieces.some((piece) => piece.kind !== "filler")) return this.#giveUp();
    this.#rewind(0);
    this.#open();
  }

  onFrame(frame) {
    switch (frame.type) {
      case "state":
        // Listening starts with the microphone, and idling once the speaker has finished.
        if (frame.state === "listening" || frame.state === "idle") return;
        this.#microphone.close();
        this.#finished = true;
        return this.#enter(frame.state);
      case "heard":
        if (frame.final) [this.#question, this.#utterance] = [frame.text, []];
        return this.#view.heard(frame.text);
      case "piece":
        this.#phrases.hush();
        this.#rewind(frame.offset);
        this.#pieces.push(frame);
        if (frame.kind === "filler") this.#patience.noteFiller();
        return this.#showAnswer();
      case "piece_end":
        this.#received = frame.offset;
        return;
      case "end":
        return this.#onEnd(frame.outcome);
    }
  }

  onAudio(pcm) {
    this.#speaker ??= new Speaker(this.#audio, () => this.#onSound());
    this.#speaker.add(pcm);
  }

  #onSound() {
    const sounding = this.#pieces.findLast((piece) => piece.offset < this.#speaker.played);
    if (sounding && sounding.kind !== "filler") this.#patience.noteSound();
    this.#onProgress();
  }

  #rewind(offset) {
    this.#received = offset;
    this.#speaker?.rewind(offset);
    this.#pieces = this.#pieces.filter((piece) => piece.offset < offset);
  }

  #showAnswer() {
    const answer = this.#pieces.filter((piece) => piece.kind !== "filler");
    this.#view.answer(answer.map((piece) => piece.text).join(" "));
  }

  #onLongWait() {
    if (this.state === "listening") {
      // No gateway is there to find the end of the question.
      this.#microphone.close();
      this.#onFinished();
      this.#enter("thinking");
    }
    this.#phrases.say("one_moment");
  }

  #giveUp() {
    this.cancel();
    this.#view.answer(LOST);
    this.#phrases.say("apology");
  }

  #onSpeech(pcm) {
    this.#utterance.push(pcm);
    this.#samples += pcm.length;
    if (this.state === "opening") {
      // Not at the tap: the gateway would give up while the browser asked for permission.
      this.#enter("listening");
      this.#patience = new Patience(this.#link, {
        onLongWait: () => this.#onLongWait(),
        onTooLong: () => this.#giveUp(),
      });
      if (this.#link.ready) this.#open();
      return;
    }
    this.#link.send(pcm);
    if (this.#loudness.isSpeech(pcm)) this.#patience.noteSound();
    const full = this.#samples >= MAX_UTTERANCE_S * this.#audio.context.sampleRate;
    if (full && this.state === "listening") this.done();
  }

  #onFinished() {
    this.#finished = true;
    this.#send("done");
  }

  #open() {
    this.number = this.#takeNumber();
    if (this.#question) return this.#send("ask", { key: this.#key, text: this.#question });
    this.#send("listen", { key: this.#key });
    for (const pcm of this.#utterance) this.#link.send(pcm);
    if (this.#finished) this.#send("done");
  }

  #onProgress() {
    if (!this.#speaker) return;
    if (this.#ended && this.#speaker.isQuiet) this.#close();
    else this.#send("played", { samples: this.#speaker.played });
  }

  #onEnd(outcome) {
    this.#ended = true;
    if (outcome === "unheard") {
      this.#view.heard("");
      this.#view.answer(UNHEARD);
    }
    if (outcome === "cancelled" || !this.#speaker) this.#close();
    else this.#onProgress();
  }

  #fail(message) {
    this.cancel();
    this.#view.notice(message);
  }

  #close() {
    this.#microphone.close();
    this.#patience?.close();
    this.#utterance = [];
    this.#speaker?.close();
    if (this.#speaker && this.number !== null) {
      const { played } = this.#speaker;
      this.report = { type: "played", turn: this.number, samples: played, final: true };
      this.#link.send(this.report);
    }
    this.#enter("idle");
  }

  #enter(state) {
    this.state = state;
    this.#view.state(state);
  }

  #send(type, fields = {}) {
    if (this.number !== null) this.#link.send({ type, turn: this.number, ...fields });
  }
}
