// One question and its answer, from the tap to the last sample played.

import { Microphone } from "./microphone.js";
import { Speaker } from "./speaker.js";

const MAX_UTTERANCE_S = 60;
const UNHEARD = "I didn't hear anything. Tap, and ask again.";
const LOST = "The rest of that answer was lost. Tap, and ask again.";

export class Turn {
  number = null; // until the gateway has been told of it
  state = null;
  #audio;
  #link;
  #view;
  #takeNumber;
  #key = crypto.randomUUID();
  #microphone;
  #utterance = []; // kept until it is transcribed, in case it must be sent again
  #samples = 0;
  #finished = false;
  #question = null;
  #speaker = null;
  #pieces = new Map();
  #received = 0;
  #ended = false;

  constructor(audio, link, view, takeNumber) {
    this.#audio = audio;
    this.#link = link;
    this.#view = view;
    this.#takeNumber = takeNumber;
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
    if (this.number !== null && !resend) return this.#onProgress();
    this.number = null;
    if (this.#speaker) this.#fail(LOST);
    else this.#open();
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
        this.#pieces.set(frame.offset, frame.text);
        return this.#view.answer([...this.#pieces.values()].join(" "));
      case "piece_end":
        this.#received = frame.offset;
        return;
      case "end":
        return this.#onEnd(frame.outcome);
    }
  }

  onAudio(offset, pcm) {
    this.#speaker ??= new Speaker(this.#audio, () => this.#onProgress());
    this.#speaker.add(offset, pcm);
  }

  #onSpeech(pcm) {
    this.#utterance.push(pcm);
    this.#samples += pcm.length;
    if (this.state === "opening") {
      // Not at the tap: the gateway would give up while the browser asked for permission.
      this.#enter("listening");
      if (this.#link.ready) this.#open();
      return;
    }
    this.#link.send(pcm);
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
    const { played, received } = this.#speaker;
    if (this.#ended && played === received) this.#close();
    else this.#send("played", { samples: played });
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
    this.#utterance = [];
    if (this.#speaker) {
      this.#speaker.close();
      this.#send("played", { samples: this.#speaker.played, final: true });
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
