// What a conversation shows: the state, the captions, the cards, and the clock in between.

import { byId } from "../../common/dom.js";
import { Captions } from "./captions.js";
import { showCards } from "./cards.js";
import { Face } from "./face.js";
import { Recent } from "./history.js";
import { Notices } from "./notices.js";
import { showTimings } from "./timings.js";

const LINGER_MS = 45_000; // long enough to copy a spelling down

/** @type {Record<TurnState, string>} */
const STATES = {
  idle: "Tap to ask",
  opening: "One moment…",
  listening: "Listening…",
  following: "Anything else?",
  thinking: "Thinking…",
  checking: "Checking…",
  speaking: "Speaking…",
};

export class View {
  /** @type {(name: string) => Node} a list's items, which keep in step by themselves */
  drawList = () => new Text();
  #hasSound = false; // a ring or music, which Stop would end
  #face;
  #captions = new Captions();
  #notices = new Notices();
  #recent = new Recent();
  #linger = 0;
  #audio;
  #invitation = "";

  /** @param {import("../audio/audio-manager.js").AudioHub} audio */
  constructor(audio) {
    this.#audio = audio;
    this.#face = new Face(audio);
    audio.addEventListener("change", () => {
      this.#showMicrophone();
      this.notice("sound", audio.isBlocked ? "The sound is blocked. Tap here to hear it." : "");
    });
    this.#showMicrophone();
  }

  /** Whether no one is likely to be reading or using it. */
  get isAtRest() {
    return document.body.dataset.scene === "clock" && !document.querySelector("dialog[open]");
  }

  /** @param {string} question */
  begin(question) {
    this.#clear("talk");
    this.heard(question);
  }

  /** @param {TurnState} state */
  state(state) {
    document.body.dataset.state = state;
    this.#showState();
    byId("ask-label").textContent = state === "listening" ? "Done" : "Ask";
    this.#offerStop();
    // A screen reader that spoke into the open microphone would be taken for the question.
    if (state === "thinking" || state === "checking") announce(STATES[state]);
    if (state === "following") clearTimeout(this.#linger);
    if (state !== "idle") return;
    announce(this.#captions.settle());
    if (this.#captions.isEmpty) document.body.dataset.scene = "clock";
    clearTimeout(this.#linger);
    this.#linger = setTimeout(() => this.#clear("clock"), LINGER_MS);
  }

  /** @param {string} invitation what to say to it, if it hears @param {boolean} isHandsFree */
  waiting(invitation, isHandsFree) {
    this.#invitation = invitation;
    byId("mute").hidden = !isHandsFree && !this.#audio.isMuted;
    this.#showState();
  }

  /** @param {boolean} isFilled @param {boolean} isRinging @param {boolean} hasMusic */
  shelf(isFilled, isRinging, hasMusic) {
    document.body.classList.toggle("with-shelf", isFilled);
    document.body.classList.toggle("ringing", isRinging);
    this.#hasSound = isRinging || hasMusic;
    this.#offerStop();
  }

  /** @param {number} level of the microphone */
  level(level) {
    this.#face.follow(level);
  }

  /** @param {string} text */
  heard(text) {
    this.#captions.heard(text);
  }

  /** @param {string} text @param {number} said how many of its characters */
  answer(text, said) {
    this.#captions.answer(text, said);
  }

  /** @param {Emotion | null} emotion @param {Card[]} cards */
  show(emotion, cards) {
    this.#face.feel(emotion);
    showCards(cards, this.drawList);
  }

  /** @param {string} text in place of the answer, if any is given */
  puzzle(text) {
    document.body.dataset.scene = "talk";
    this.#face.feel("puzzled");
    if (!text) return;
    this.#captions.answer(text, 0);
    announce(this.#captions.settle());
  }

  /** @param {End} end */
  timings(end) {
    showTimings(end);
  }

  /** @param {import("./notices.js").Cause} cause @param {string} text empty once it is over */
  notice(cause, text) {
    this.#notices.set(cause, text);
  }

  /** @param {Exchange[]} exchanges */
  history(exchanges) {
    this.#recent.replace(exchanges);
  }

  /** @param {Exchange} exchange */
  remember(exchange) {
    this.#recent.add(exchange);
  }

  forget() {
    this.#clear("clock");
    this.#recent.replace([]);
  }

  #showState() {
    const state = /** @type {TurnState} */ (document.body.dataset.state);
    const atRest = this.#audio.isMuted ? "The microphone is muted" : this.#invitation;
    byId("state").textContent = (state === "idle" && atRest) || STATES[state];
  }

  #showMicrophone() {
    const { isRecording, isMuted } = this.#audio;
    byId("microphone").className = isRecording ? "on" : isMuted ? "muted" : "";
    byId("microphone-state").textContent = isRecording ? "Mic on" : isMuted ? "Muted" : "Mic off";
    byId("mute").setAttribute("aria-pressed", `${isMuted}`);
  }

  #offerStop() {
    const isIdle = document.body.dataset.state === "idle" && !this.#hasSound;
    // Not `disabled`, which would drop a keyboard's focus.
    byId("stop").setAttribute("aria-disabled", `${isIdle}`);
  }

  /** @param {"clock" | "talk"} scene */
  #clear(scene) {
    clearTimeout(this.#linger);
    document.body.dataset.scene = scene;
    this.heard("");
    this.answer("", 0);
    this.show(null, []);
    this.notice("turn", "");
    announce("");
  }
}

/** @param {string} text */
function announce(text) {
  byId("announcement").textContent = text;
}
