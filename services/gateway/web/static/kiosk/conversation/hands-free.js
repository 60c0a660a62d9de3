// Hands-free listening: the wake word, follow-up questions and interruptions.

import { LAST_SYLLABLE_MS, Microphone } from "../audio/microphone.js";

const BUFFER_S = 6; // of recent audio, in case a question has to be sent again
const IN_FLIGHT_MS = 300;
const FOLLOW_UP_WAIT_MS = 1000; // the gateway starts any follow-up within this time of a turn
const MAX_DUCK_MS = 5000; // in case the gateway never ends it

/** @typedef {import("../audio/microphone.js").Callbacks} Callbacks */

/** Keeps the microphone streaming to the gateway between turns, if the settings ask for it. */
export class HandsFree {
  #audio;
  #connection;
  #view;
  /** @type {Settings | undefined} */
  #settings;
  /** @type {Microphone | undefined} */
  #microphone;
  /** @type {Callbacks | undefined} receives the audio while a question is being asked */
  #question;
  /** @type {Int16Array<ArrayBuffer>[]} */
  #buffer = [];
  /** @type {number | undefined} the context frame at the end of the latest block */
  #contextFrame;
  #error = "";
  #sentMicState = ""; // the last `mic` frame sent on this connection
  #inConversation = false;
  #followUpTimer = 0;
  #duckTimer = 0;

  /** @param {AudioManager} audio @param {Connection} connection @param {View} view */
  constructor(audio, connection, view) {
    this.#audio = audio;
    this.#connection = connection;
    this.#view = view;
    // Deferred, since opening or closing the microphone fires another change event.
    audio.addEventListener("change", () => queueMicrotask(() => this.#update()));
    const tryAgain = () => {
      this.#error = "";
      this.#update();
    };
    for (const event of ["click", "visibilitychange"]) document.addEventListener(event, tryAgain);
    navigator.mediaDevices?.addEventListener("devicechange", tryAgain);
  }

  get isOpen() {
    return Boolean(this.#microphone);
  }

  /** @param {Settings | undefined} settings undefined while this tab has no session */
  configure(settings) {
    if (settings?.microphone !== this.#settings?.microphone && !this.#question) this.#close();
    this.#settings = settings;
    this.#update();
  }

  onReady() {
    this.#sentMicState = "";
    this.#update();
  }

  /** @param {boolean} isOn */
  duck(isOn) {
    clearTimeout(this.#duckTimer);
    if (!isOn) return this.#audio.release("duck", this);
    this.#audio.acquire("duck", this);
    this.#duckTimer = setTimeout(() => this.duck(false), MAX_DUCK_MS);
  }

  /** Shares the open microphone with a turn, or opens one for it. @param {Callbacks} callbacks */
  openForQuestion(callbacks) {
    if (!this.#isEnabled || this.#audio.isMuted) return new Microphone(this.#audio, callbacks);
    clearTimeout(this.#followUpTimer);
    [this.#question, this.#inConversation, this.#error] = [callbacks, true, ""];
    this.#update();
    const close = () => {
      if (this.#question === callbacks) this.#question = undefined;
    };
    const finished = () => {
      if (this.#question !== callbacks) return;
      close();
      callbacks.onFinished?.();
    };
    return { close, finish: () => void setTimeout(finished, LAST_SYLLABLE_MS) };
  }

  onTurnOver() {
    clearTimeout(this.#followUpTimer);
    this.#followUpTimer = setTimeout(() => {
      this.#inConversation = false;
      this.#update();
    }, FOLLOW_UP_WAIT_MS);
  }

  /** The last `ms` of audio, which the gateway counts as part of the question. @param {number} ms */
  preRoll(ms) {
    const samples = ((ms + IN_FLIGHT_MS) / 1000) * this.#audio.graph.context.sampleRate;
    return this.#buffer.slice(-Math.ceil(samples / (this.#buffer[0]?.length ?? 1)));
  }

  /** Converts a context frame to an offset in the audio sent. @param {number} contextFrame */
  micOffset(contextFrame) {
    if (this.#contextFrame === undefined) return undefined;
    return Math.max(this.#connection.samplesSent + contextFrame - this.#contextFrame, 0);
  }

  get #isEnabled() {
    const { listening = "tap", follow_up, interrupt } = this.#settings ?? {};
    return Boolean(listening !== "tap" || follow_up || interrupt);
  }

  get #isAlwaysListening() {
    const { listening = "tap", wake_resting } = this.#settings ?? {};
    return listening !== "tap" && !wake_resting;
  }

  get #needsMicrophone() {
    const { isMuted, hasExclusiveMicrophone, isRinging } = this.#audio;
    if (!this.#isEnabled || this.#error || isMuted || hasExclusiveMicrophone) return false;
    const hearsStop = this.#settings?.listening !== "tap" || this.#settings.interrupt;
    return this.#isAlwaysListening || this.#inConversation || (isRinging && hearsStop);
  }

  #update() {
    if (!this.#needsMicrophone) this.#close();
    else this.#microphone ??= this.#open();
    this.#sendMicState();
    const isHearing = this.#isAlwaysListening && this.#contextFrame !== undefined;
    const prompt =
      this.#settings?.listening === "open" ? "Just ask" : `Say “${this.#settings?.wake_word}”`;
    this.#view.showHandsFree(isHearing ? prompt : "", this.#isEnabled);
    this.#view.notices.set("microphone", this.#isEnabled ? this.#error : "");
  }

  #sendMicState() {
    const { listening: mode, follow_up, interrupt } = this.#settings ?? {};
    const open = { mode, follow_up: follow_up ?? mode !== "tap", interrupt };
    const frame = { type: "mic", ...(this.isOpen ? open : { mode: "tap" }) };
    const text = this.isOpen ? JSON.stringify(frame) : "";
    if (text !== this.#sentMicState) this.#connection.send(frame);
    this.#sentMicState = text;
  }

  #open() {
    /** @type {Callbacks} */
    const callbacks = {
      onAudio: (pcm, contextFrame) => this.#onBlock(pcm, contextFrame),
      onError: (message) => {
        this.#error = this.#audio.isMuted ? "" : message;
        this.#close(message);
        this.#update();
      },
    };
    return new Microphone(this.#audio, callbacks, "handsFree");
  }

  #close(message = "") {
    const [question, microphone] = [this.#question, this.#microphone];
    if (!microphone) return;
    this.#microphone = this.#question = this.#contextFrame = undefined;
    this.#buffer = [];
    microphone.close();
    this.duck(false);
    question?.onError(message);
  }

  /** @param {Int16Array<ArrayBuffer>} pcm @param {number} contextFrame */
  #onBlock(pcm, contextFrame) {
    const isFirst = this.#contextFrame === undefined;
    this.#contextFrame = contextFrame;
    this.#buffer.push(pcm);
    if (this.#buffer.length * pcm.length > BUFFER_S * this.#audio.graph.context.sampleRate) {
      this.#buffer.shift();
    }
    if (isFirst) this.#update();
    if (this.#question) this.#question.onAudio(pcm, contextFrame);
    else this.#connection.send(pcm);
  }
}
