// Everything that the conversation shows on screen.

import { byId } from "../../common/dom.js";
import { Captions } from "./captions.js";
import { showCards } from "./cards.js";
import { Face } from "./face.js";
import { HistoryList } from "./history.js";
import { Notices } from "./notices.js";
import { showTimings } from "./timings.js";

const CLEAR_AFTER_MS = 45_000; // long enough to copy a spelling down
const SOUND_BLOCKED = "The sound is blocked. Tap here to hear it.";

/** @type {Record<TurnState, string>} */
const STATE_LABELS = {
  idle: "Tap to ask",
  opening: "One moment…",
  listening: "Listening…",
  following: "Anything else?",
  thinking: "Thinking…",
  checking: "Checking…",
  speaking: "Speaking…",
};

/** Shows a turn's state, captions, cards and notices, and returns to the clock afterwards. */
export class View {
  face;
  captions = new Captions();
  notices = new Notices();
  history = new HistoryList();
  /** @type {(name: string) => Node} draws a checklist that updates itself; set by Widgets */
  drawList = () => new Text();
  #audio;
  #hasSound = false; // ringing or music, which the Stop button would end
  #clearTimer = 0;
  #prompt = "";

  /** @param {AudioManager} audio */
  constructor(audio) {
    this.#audio = audio;
    this.face = new Face(audio);
    audio.addEventListener("change", () => {
      this.#showMicrophone();
      this.notices.set("sound", audio.isBlocked ? SOUND_BLOCKED : "");
    });
    this.#showMicrophone();
  }

  /** Whether no one is likely to be reading or using it. */
  get isIdle() {
    return document.body.dataset.scene === "clock" && !document.querySelector("dialog[open]");
  }

  /** @param {string} question */
  startTurn(question) {
    this.#clear("talk");
    this.captions.showQuestion(question);
  }

  /** @param {TurnState} state */
  showState(state) {
    document.body.dataset.state = state;
    this.#showStateLabel();
    byId("ask-label").textContent = state === "listening" ? "Done" : "Ask";
    this.#updateStopButton();
    // Not while listening, or the microphone would pick up the screen reader.
    if (state === "thinking" || state === "checking") announce(STATE_LABELS[state]);
    if (state === "following") clearTimeout(this.#clearTimer);
    if (state !== "idle") return;
    announce(this.captions.finish());
    if (this.captions.isEmpty) document.body.dataset.scene = "clock";
    clearTimeout(this.#clearTimer);
    this.#clearTimer = setTimeout(() => this.#clear("clock"), CLEAR_AFTER_MS);
  }

  /** @param {string} prompt such as "Say Alexa", or empty @param {boolean} isHandsFree */
  showHandsFree(prompt, isHandsFree) {
    this.#prompt = prompt;
    byId("mute").hidden = !isHandsFree && !this.#audio.isMuted;
    this.#showStateLabel();
  }

  /** @param {boolean} hasWidgets @param {boolean} isRinging @param {boolean} hasMusic */
  showWidgets(hasWidgets, isRinging, hasMusic) {
    document.body.classList.toggle("with-widgets", hasWidgets);
    document.body.classList.toggle("ringing", isRinging);
    this.#hasSound = isRinging || hasMusic;
    this.#updateStopButton();
  }

  /** @param {Emotion | null} emotion @param {Card[]} cards */
  showEmotionAndCards(emotion, cards) {
    this.face.setEmotion(emotion);
    showCards(cards, this.drawList);
  }

  /** @param {string} text replaces the answer, unless it is empty */
  showFailure(text) {
    document.body.dataset.scene = "talk";
    this.face.setEmotion("puzzled");
    if (!text) return;
    this.captions.showAnswer(text, 0);
    announce(this.captions.finish());
  }

  /** @param {EndFrame} end */
  showTimings(end) {
    showTimings(end);
  }

  reset() {
    this.#clear("clock");
    this.history.replace([]);
  }

  #showStateLabel() {
    const state = /** @type {TurnState} */ (document.body.dataset.state);
    const idleLabel = this.#audio.isMuted ? "The microphone is muted" : this.#prompt;
    byId("state").textContent = (state === "idle" && idleLabel) || STATE_LABELS[state];
  }

  #showMicrophone() {
    const { isRecording, isMuted } = this.#audio;
    byId("microphone").className = isRecording ? "on" : isMuted ? "muted" : "";
    byId("microphone-state").textContent = isRecording ? "Mic on" : isMuted ? "Muted" : "Mic off";
    byId("mute").setAttribute("aria-pressed", `${isMuted}`);
  }

  #updateStopButton() {
    const isIdle = document.body.dataset.state === "idle" && !this.#hasSound;
    // Not `disabled`, which would drop a keyboard's focus.
    byId("stop").setAttribute("aria-disabled", `${isIdle}`);
  }

  /** @param {"clock" | "talk"} scene */
  #clear(scene) {
    clearTimeout(this.#clearTimer);
    document.body.dataset.scene = scene;
    this.captions.showQuestion("");
    this.captions.showAnswer("", 0);
    this.showEmotionAndCards(null, []);
    this.notices.set("turn", "");
    announce("");
  }
}

/** @param {string} text */
function announce(text) {
  byId("announcement").textContent = text;
}
