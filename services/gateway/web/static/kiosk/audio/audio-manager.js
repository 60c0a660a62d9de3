// The one audio context, which the microphone and the speaker share.

import { Graph } from "./graph.js";

// A running context takes 5% of a core. By this time, the last sound has left any speaker.
const REST_AFTER_MS = 1000;
// Chromium keeps 55 KB for each microphone that a context has had, until that context is closed.
const MICROPHONES_A_CONTEXT = 20;

const WAKE_MS = 500; // a context that is going to run has done so by now
const MUTED_KEY = "inglenook.muted";

/**
 * A turn is on standby from its tap to its end, since sound may be wanted soon.
 * The ear is a microphone that stays open between turns, and a duck is the gateway's call for quiet.
 * @typedef {"microphone" | "ear" | "question" | "duck" | "speaker" | "standby" | "ring" | "music"} Part
 */

/** It sends a `change` event when its use, or whether it is blocked, may have changed. */
export class AudioHub extends EventTarget {
  graph = new Graph();
  settings = { microphone: "", gain: 1, volume: 1 };
  isBlocked = false;
  hasRun = false; // until it has, the browser is waiting for a first tap
  #users = {
    microphone: new Set(),
    ear: new Set(),
    question: new Set(),
    duck: new Set(),
    speaker: new Set(),
    standby: new Set(),
    ring: new Set(),
    music: new Set(),
  };
  #wave = new Float32Array(this.graph.output.fftSize);
  #rest = 0;
  #wakeBy = 0;
  #microphones = 0;
  /** @type {Graph | undefined} */
  #successor;

  constructor() {
    super();
    // A browser lets sound start only inside a tap, and a locked screen stops it again.
    for (const event of ["click", "keydown"]) {
      document.addEventListener(event, () => this.#onTap(), { capture: true });
    }
    document.addEventListener("visibilitychange", () => this.wake());
    addEventListener("storage", ({ key }) => key === MUTED_KEY && this.#changed()); // another tab
    this.#adopt(this.graph);
  }

  get isRecording() {
    return this.hasOtherMicrophone || this.#users.ear.size > 0;
  }

  get hasOtherMicrophone() {
    return this.#users.microphone.size > 0;
  }

  /** Whether someone is, or may be, speaking to it. */
  get isSpokenTo() {
    return this.hasOtherMicrophone || this.isDucked || this.#users.question.size > 0;
  }

  get isDucked() {
    return this.#users.duck.size > 0;
  }

  get isRinging() {
    return this.#users.ring.size > 0;
  }

  /** It is kept in the browser, so that it holds with no gateway and over a reload. */
  get isMuted() {
    return localStorage.getItem(MUTED_KEY) !== null;
  }

  set isMuted(isMuted) {
    if (isMuted) localStorage.setItem(MUTED_KEY, "");
    else localStorage.removeItem(MUTED_KEY);
    this.#changed();
  }

  get isPlaying() {
    return this.#users.speaker.size > 0;
  }

  /** Whether music should duck. */
  get wantsQuiet() {
    return this.isPlaying || this.isDucked || this.isRinging || this.#users.standby.size > 0;
  }

  /** Of what is being played, whatever the volume. */
  get wave() {
    this.graph.output.getFloatTimeDomainData(this.#wave);
    return this.#wave;
  }

  /** @param {AudioHub["settings"]} settings */
  configure(settings) {
    this.settings = settings;
    this.graph.input.gain.value = settings.gain;
    this.graph.volume.gain.value = settings.volume ** 2; // so that the slider's steps sound even
  }

  /** `graph` stays the same until its last user has released it. @param {Part} part @param {object} user */
  take(part, user) {
    this.#users[part].add(user);
    if (part === "microphone" || part === "ear") this.#microphones++;
    if (part === "ring" || part === "music" || part === "ear") {
      this.#wakeBy = performance.now() + WAKE_MS;
      setTimeout(() => this.#changed(), WAKE_MS + 1);
    }
    this.wake();
    this.#changed();
  }

  wake() {
    // A refusal leaves the state as it was, and that is what is reported.
    this.graph.context.resume().catch(() => {});
  }

  /** @param {Part} part @param {object} user */
  release(part, user) {
    if (!this.#users[part].delete(user)) return;
    this.#changed();
    if (this.#microphones >= MICROPHONES_A_CONTEXT && !this.#successor) this.#makeSuccessor();
  }

  get #isUsed() {
    return Object.values(this.#users).some((users) => users.size > 0);
  }

  async #makeSuccessor() {
    this.#microphones = 0;
    const graph = new Graph(this.graph.context.sampleRate);
    try {
      await graph.loaded;
      graph.context.suspend();
      this.#successor = graph;
    } catch {
      graph.context.close(); // the gateway is away, and the present one serves as well
    }
  }

  #onTap() {
    if (this.#successor && !this.#isUsed) {
      this.graph.context.close();
      this.#adopt(this.#successor);
      this.#successor = undefined;
    }
    this.wake();
  }

  /** @param {Graph} graph */
  #adopt(graph) {
    this.graph = graph;
    graph.context.onstatechange = () => this.#changed();
    this.configure(this.settings);
    this.#changed();
  }

  #changed() {
    const { context } = this.graph;
    this.hasRun ||= context.state === "running";
    const { ring, music, ear } = this.#users;
    const isOverdue = ring.size + music.size + ear.size > 0 && performance.now() >= this.#wakeBy;
    this.isBlocked = context.state !== "running" && (this.isBlocked || this.isPlaying || isOverdue);
    // In any other mode, an iPad that is set to silent plays nothing.
    const mode = this.isRecording ? "play-and-record" : "playback";
    if (navigator.audioSession) navigator.audioSession.type = mode;
    this.dispatchEvent(new Event("change"));
    clearTimeout(this.#rest);
    if (this.#isUsed || context.state !== "running") return;
    this.#rest = setTimeout(() => context.suspend(), REST_AFTER_MS);
  }
}
