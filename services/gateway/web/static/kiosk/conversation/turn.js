// One question and its answer, from the tap or wake word to the last sample played.

import { levelOf, SpeechDetector } from "../audio/loudness.js";
import { OutageTimer } from "./outage-timer.js";
import { Reply } from "./reply.js";

const MAX_UTTERANCE_S = 60;
export const FIRST_SERVER_TURN = 2 ** 31; // the gateway numbers the turns it begins from here
const UNHEARD = "I didn't hear anything. Tap, and ask again.";
const FAILED = "Sorry, something went wrong. Tap, and ask again.";

/**
 * @typedef {object} TurnDeps
 * @property {AudioManager} audio
 * @property {import("./hands-free.js").HandsFree} handsFree
 * @property {Connection} connection
 * @property {import("./offline-phrases.js").OfflinePhrases} phrases
 * @property {View} view
 * @property {() => number} nextTurnNumber
 *
 * @typedef {object} SavedTurn
 * @property {number | null} number
 * @property {string} key
 * @property {string} question
 * @property {import("./reply.js").ReplyProgress} [place] how far the reply had played
 * @property {string} [cause] why the gateway began to listen
 * @property {number} [preRollMs]
 */

/** Sends a question to the gateway, follows the turn's state, and plays and shows the reply. */
export class Turn {
  /** @type {number | null} null until the gateway has been told of it */
  number = null;
  /** @type {TurnState} */
  state = "opening";
  /** @type {{ type: "played", turn: number, samples: number, final: true } | undefined} */
  finalReport; // the last `played` frame, set when the turn ends
  question = "";
  isIdleOnGateway = false;
  #cause;
  #deps;
  #reply;
  #speechDetector;
  /** @type {string} */
  #key = crypto.randomUUID();
  /** @type {OutageTimer | undefined} */
  #outageTimer;
  /** @type {{ close: () => void, finish: () => void } | undefined} */
  #microphone;
  /** @type {Int16Array<ArrayBuffer>[]} kept until transcribed, in case it must be resent */
  #utterance = [];
  #samples = 0;
  #isQuestionComplete = false;
  #isAnswerComplete = false;

  /**
   * @param {TurnDeps} deps
   * @param {Partial<SavedTurn>} init a typed question, a turn the gateway began, or a saved one
   */
  constructor(deps, { number = null, key, question = "", place, cause, preRollMs = 0 } = {}) {
    this.#cause = cause;
    this.#deps = deps;
    this.#speechDetector = new SpeechDetector(deps.audio.graph.context.sampleRate);
    this.#reply = new Reply(deps.audio, () => this.#onPlayback(), place);
    [this.number, this.#key, this.question] = [number, key ?? this.#key, question];
    deps.audio.acquire("standby", this);
    // The last answer stays on the screen until there are words to replace it.
    const isFollowUp = cause === "follow_up" && !question;
    if (!isFollowUp) {
      deps.view.startTurn(this.#isAnnouncement ? "" : question);
      this.#showAnswer();
    }
    if (question) {
      this.#start("thinking");
      return;
    }
    if (cause) {
      this.#utterance = deps.handsFree.preRoll(preRollMs);
      this.#start(isFollowUp ? "following" : "listening");
    } else this.#setState("opening");
    this.#microphone = deps.handsFree.openForQuestion({
      onAudio: (pcm) => this.#onMicrophoneAudio(pcm),
      onFinished: () => this.#onQuestionComplete(),
      onError: (message) => this.#fail(message),
    });
  }

  get #isAnnouncement() {
    return (this.number ?? 0) >= FIRST_SERVER_TURN && !this.#cause;
  }

  /** Where to resume after a reconnection. */
  get resumePoint() {
    return this.state === "idle" ? {} : { turn: this.number, received: this.#reply.received };
  }

  /** What a reloaded page needs to continue the turn. @returns {SavedTurn | null} */
  get saved() {
    if (this.state === "idle" || !this.question) return null;
    const { number, question } = this;
    return { number, key: this.#key, question, place: this.#reply.progress, cause: this.#cause };
  }

  finishListening() {
    this.#setState("thinking");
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
      if (this.#isQuestionComplete && !this.question) this.#send("done");
      return this.#reportProgress();
    }
    // The gateway does not have this turn. Ask again, unless the answer had already started.
    this.number = null;
    if (this.#isAnswerComplete) return;
    if (this.#reply.text) return this.#giveUp();
    this.#reply.rewind(0);
    this.#sendQuestion();
  }

  /** @param {TurnFrame} frame */
  onFrame(frame) {
    const { view, phrases } = this.#deps;
    switch (frame.type) {
      case "state":
        return this.#onState(frame.state);
      case "heard":
        if (this.state === "following") {
          view.startTurn("");
          this.#setState("listening");
        }
        if (frame.final) [this.question, this.#utterance] = [frame.text, []];
        return view.captions.showQuestion(frame.text);
      case "show":
        return view.showEmotionAndCards(frame.emotion, frame.cards);
      case "piece":
        phrases.stop();
        this.#reply.addPiece(frame);
        if (frame.kind === "filler") this.#outageTimer?.onFiller();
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

  /**
   * The page enters "listening" and "idle" by itself, as the microphone opens and playback ends.
   * @param {TurnState} state
   */
  #onState(state) {
    this.isIdleOnGateway = state === "idle";
    if (state === "idle" && this.#deps.audio.isBlocked) return this.#close(); // playback cannot end
    if (state === "listening" || state === "idle") return;
    this.#microphone?.close();
    this.#isQuestionComplete = true;
    if (this.state === "following") this.#deps.view.startTurn("");
    this.#setState(state);
  }

  #onPlayback() {
    if (this.#reply.currentPiece?.kind === "answer") this.#outageTimer?.onSpeech();
    this.#showAnswer();
    this.#reportProgress();
  }

  #showAnswer() {
    this.#deps.view.captions.showAnswer(this.#reply.text, this.#reply.spokenCharacters);
  }

  #onLongWait() {
    if (this.#isAnnouncement) return; // no one is waiting for it
    if (this.state === "following") return this.cancel();
    if (this.state === "listening") {
      // The gateway cannot detect the end of the question, so end it here.
      this.#microphone?.close();
      this.#onQuestionComplete();
      this.#setState("thinking");
    }
    this.#deps.phrases.say("one_moment");
  }

  #giveUp() {
    this.cancel();
    if (this.#isAnnouncement) return;
    this.#deps.view.showFailure(FAILED);
    this.#deps.phrases.say("apology");
  }

  /** @param {Int16Array<ArrayBuffer>} pcm */
  #onMicrophoneAudio(pcm) {
    const { audio, connection, view } = this.#deps;
    this.#utterance.push(pcm);
    this.#samples += pcm.length;
    view.face.setLevel(levelOf(pcm));
    // Start at the first audio, since the gateway would time out during a permission prompt.
    if (this.state === "opening") return this.#start("listening");
    connection.send(pcm);
    if (this.#speechDetector.isSpeech(pcm)) this.#outageTimer?.onSpeech();
    const isTooLong = this.#samples >= MAX_UTTERANCE_S * audio.graph.context.sampleRate;
    if (isTooLong && this.state === "listening") this.finishListening();
  }

  #onQuestionComplete() {
    this.#isQuestionComplete = true;
    this.#send("done");
  }

  /** @param {TurnState} state */
  #start(state) {
    this.#setState(state);
    this.#outageTimer = new OutageTimer(this.#deps.connection, {
      onLongWait: () => this.#onLongWait(),
      onTimeout: () => this.#giveUp(),
    });
    if (this.#deps.connection.ready && this.number === null) this.#sendQuestion();
  }

  #sendQuestion() {
    this.number = this.#deps.nextTurnNumber();
    if (this.question) return this.#send("ask", { key: this.#key, text: this.question });
    this.#send("listen", { key: this.#key });
    for (const pcm of this.#utterance) this.#deps.connection.send(pcm);
    if (this.#isQuestionComplete) this.#send("done");
  }

  #reportProgress() {
    const { speaker } = this.#reply;
    if (!speaker) return;
    const mic_offset = this.#deps.handsFree.micOffset(speaker.contextFrame);
    if (this.#isAnswerComplete && speaker.isDrained) this.#close();
    else this.#send("played", { samples: speaker.played, mic_offset });
  }

  /** @param {EndFrame} end */
  #onEnd(end) {
    const { view } = this.#deps;
    this.#isAnswerComplete = true;
    if (this.state !== "following") view.showTimings(end);
    if (end.outcome === "unheard" && this.state !== "following") view.captions.showQuestion("");
    if (end.outcome === "unheard" && !this.#cause) view.showFailure(UNHEARD);
    if (end.outcome === "failed") view.showFailure(this.#reply.text ? "" : FAILED);
    if (end.outcome === "cancelled" || !this.#reply.speaker) this.#close();
    else this.#reportProgress();
  }

  /** @param {string} message */
  #fail(message) {
    this.cancel();
    this.#deps.view.notices.set("turn", message);
  }

  #close() {
    const { speaker, text } = this.#reply;
    this.#microphone?.close();
    this.#outageTimer?.close();
    this.#utterance = [];
    speaker?.close();
    if (speaker && this.number !== null) {
      const { played: samples } = speaker;
      this.finalReport = { type: "played", turn: this.number, samples, final: true };
      this.#deps.connection.send(this.finalReport);
    }
    if (text) this.#deps.view.history.add({ question: this.question, answer: text });
    this.#deps.audio.release("standby", this);
    this.#deps.handsFree.onTurnOver();
    this.#setState("idle");
  }

  /** @param {TurnState} state */
  #setState(state) {
    this.state = state;
    this.#deps.audio[state === "listening" ? "acquire" : "release"]("question", this);
    this.#deps.view.showState(state);
  }

  /** @param {string} type */
  #send(type, fields = {}) {
    if (this.number !== null) this.#deps.connection.send({ type, turn: this.number, ...fields });
  }
}
