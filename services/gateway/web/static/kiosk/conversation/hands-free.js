// Keeps the microphone open between turns, when the device's settings call for that.

import { LAST_SYLLABLE_MS, Microphone } from "../audio/microphone.js";

const HELD_S = 6; // in memory, for a question that has to be sent again
const IN_FLIGHT_MS = 300;
const FOLLOW_UP_DUE_MS = 1000; // after a turn, by when the gateway has begun any follow-up
const LONGEST_DUCK_MS = 5000; // in case the gateway never ends it

/** @typedef {import("../audio/microphone.js").Listener} Listener */

export class HandsFree {
  #audio;
  #link;
  #view;
  /** @type {Settings | undefined} */
  #settings;
  /** @type {Microphone | undefined} */
  #microphone;
  /** @type {Listener | undefined} the question that is being asked */
  #asker;
  /** @type {Int16Array<ArrayBuffer>[]} */
  #held = [];
  /** @type {number | undefined} the context's, at the end of the last block */
  #frame;
  #fault = "";
  #told = ""; // the last `mic` on this socket
  #isTalking = false;
  #lull = 0;
  #unduck = 0;

  /**
   * @param {import("../audio/audio-manager.js").AudioHub} audio
   * @param {import("./connection.js").Link} link
   * @param {import("../screen/view.js").View} view
   */
  constructor(audio, link, view) {
    this.#audio = audio;
    this.#link = link;
    this.#view = view;
    // Later, since opening or closing the microphone is itself a change.
    audio.addEventListener("change", () => queueMicrotask(() => this.#update()));
    const tryAgain = () => {
      this.#fault = "";
      this.#update();
    };
    for (const event of ["click", "visibilitychange"]) document.addEventListener(event, tryAgain);
    navigator.mediaDevices?.addEventListener("devicechange", tryAgain);
  }

  get isOpen() {
    return Boolean(this.#microphone);
  }

  /** @param {Settings | undefined} settings none while this tab has no conversation */
  configure(settings) {
    if (settings?.microphone !== this.#settings?.microphone && !this.#asker) this.#close();
    this.#settings = settings;
    this.#update();
  }

  onReady() {
    this.#told = "";
    this.#update();
  }

  /** @param {boolean} isOn */
  duck(isOn) {
    clearTimeout(this.#unduck);
    if (!isOn) return this.#audio.release("duck", this);
    this.#audio.take("duck", this);
    this.#unduck = setTimeout(() => this.duck(false), LONGEST_DUCK_MS);
  }

  /** The microphone for one question. @param {Listener} listener */
  microphone(listener) {
    if (!this.#isUsed || this.#audio.isMuted) return new Microphone(this.#audio, listener);
    clearTimeout(this.#lull);
    [this.#asker, this.#isTalking, this.#fault] = [listener, true, ""];
    this.#update();
    const close = () => {
      if (this.#asker === listener) this.#asker = undefined;
    };
    const finished = () => {
      if (this.#asker !== listener) return;
      close();
      listener.onFinished?.();
    };
    return { close, finish: () => void setTimeout(finished, LAST_SYLLABLE_MS) };
  }

  onTurnOver() {
    clearTimeout(this.#lull);
    this.#lull = setTimeout(() => {
      this.#isTalking = false;
      this.#update();
    }, FOLLOW_UP_DUE_MS);
  }

  /** The last blocks that were sent. @param {number} ms */
  recent(ms) {
    const samples = ((ms + IN_FLIGHT_MS) / 1000) * this.#audio.graph.context.sampleRate;
    return this.#held.slice(-Math.ceil(samples / (this.#held[0]?.length ?? 1)));
  }

  /** Where a moment of the context lies in the audio that was sent. @param {number} frame */
  micOffset(frame) {
    if (this.#frame === undefined) return undefined;
    return Math.max(this.#link.samplesSent + frame - this.#frame, 0);
  }

  get #isUsed() {
    const { listening = "tap", follow_up, interrupt } = this.#settings ?? {};
    return Boolean(listening !== "tap" || follow_up || interrupt);
  }

  get #isWaiting() {
    return Boolean(
      this.#settings && this.#settings.listening !== "tap" && !this.#settings.wake_resting,
    );
  }

  get #isWanted() {
    const { isMuted, hasOtherMicrophone, isRinging } = this.#audio;
    if (!this.#isUsed || this.#fault || isMuted || hasOtherMicrophone) return false;
    const hearsStop = this.#settings?.listening !== "tap" || this.#settings.interrupt;
    return this.#isWaiting || this.#isTalking || (isRinging && hearsStop);
  }

  #update() {
    if (!this.#isWanted) this.#close();
    else this.#microphone ??= this.#open();
    this.#tell();
    const isHearing = this.#isWaiting && this.#frame !== undefined;
    const call =
      this.#settings?.listening === "open" ? "Just ask" : `Say “${this.#settings?.wake_word}”`;
    this.#view.waiting(isHearing ? call : "", this.#isUsed);
    this.#view.notice("microphone", this.#isUsed ? this.#fault : "");
  }

  #tell() {
    const { listening: mode, follow_up, interrupt } = this.#settings ?? {};
    const open = { mode, follow_up: follow_up ?? mode !== "tap", interrupt };
    const frame = { type: "mic", ...(this.isOpen ? open : { mode: "tap" }) };
    const text = this.isOpen ? JSON.stringify(frame) : "";
    if (text !== this.#told) this.#link.send(frame);
    this.#told = text;
  }

  #open() {
    /** @type {Listener} */
    const listener = {
      onAudio: (pcm, frame) => this.#onBlock(pcm, frame),
      onFault: (message) => {
        this.#fault = this.#audio.isMuted ? "" : message;
        this.#close(message);
        this.#update();
      },
    };
    return new Microphone(this.#audio, listener, "ear");
  }

  #close(why = "") {
    const [asker, microphone] = [this.#asker, this.#microphone];
    if (!microphone) return;
    this.#microphone = this.#asker = this.#frame = undefined;
    this.#held = [];
    microphone.close();
    this.duck(false);
    asker?.onFault(why);
  }

  /** @param {Int16Array<ArrayBuffer>} pcm @param {number} frame */
  #onBlock(pcm, frame) {
    const isFirst = this.#frame === undefined;
    this.#frame = frame;
    this.#held.push(pcm);
    if (this.#held.length * pcm.length > HELD_S * this.#audio.graph.context.sampleRate) {
      this.#held.shift();
    }
    if (isFirst) this.#update();
    if (this.#asker) this.#asker.onAudio(pcm, frame);
    else this.#link.send(pcm);
  }
}
