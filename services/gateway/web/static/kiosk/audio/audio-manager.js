// The one audio context, which the microphone and the speaker share.

import { AudioGraph } from "./graph.js";

// A running context takes 5% of a core. By this time, the last sound has left any speaker.
const SUSPEND_AFTER_MS = 1000;
// Chromium keeps 55 KB for each microphone that a context has had, until that context is closed.
const MICROPHONES_PER_CONTEXT = 20;

const RESUME_WITHIN_MS = 500; // a context that is going to run has done so by now
const MUTED_KEY = "inglenook.muted";

/**
 * A turn is on standby from its tap to its end, since sound may be wanted soon.
 * The ear is a microphone that stays open between turns, and a duck is the gateway's call for quiet.
 * @typedef {"microphone" | "handsFree" | "question" | "duck" | "speaker" | "standby" | "ring" | "music"} AudioUse
 */

/** It sends a `change` event when its use, or whether it is blocked, may have changed. */
export class AudioManager extends EventTarget {
  graph = new AudioGraph();
  settings = { microphone: "", gain: 1, volume: 1 };
  isBlocked = false;
  hasRun = false; // until it has, the browser is waiting for a first tap
  #users = {
    microphone: new Set(),
    handsFree: new Set(),
    question: new Set(),
    duck: new Set(),
    speaker: new Set(),
    standby: new Set(),
    ring: new Set(),
    music: new Set(),
  };
  #waveform = new Float32Array(this.graph.output.fftSize);
  #suspendTimer = 0;
  #resumeBy = 0;
  #microphonesOpened = 0;
  /** @type {AudioGraph | undefined} */
  #nextGraph;

  constructor() {
    super();
    // A browser lets sound start only inside a tap, and a locked screen stops it again.
    for (const event of ["click", "keydown"]) {
      document.addEventListener(event, () => this.#onTap(), { capture: true });
    }
    document.addEventListener("visibilitychange", () => this.resume());
    addEventListener("storage", ({ key }) => key === MUTED_KEY && this.#changed()); // another tab
    this.#setGraph(this.graph);
  }

  get isRecording() {
    return this.hasExclusiveMicrophone || this.#users.handsFree.size > 0;
  }

  get hasExclusiveMicrophone() {
    return this.#users.microphone.size > 0;
  }

  /** Whether someone is, or may be, speaking to it. */
  get mayHearSpeech() {
    return this.hasExclusiveMicrophone || this.isDucked || this.#users.question.size > 0;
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
  get shouldDuckMusic() {
    return this.isPlaying || this.isDucked || this.isRinging || this.#users.standby.size > 0;
  }

  /** Of what is being played, whatever the volume. */
  get waveform() {
    this.graph.output.getFloatTimeDomainData(this.#waveform);
    return this.#waveform;
  }

  /** @param {AudioManager["settings"]} settings */
  configure(settings) {
    this.settings = settings;
    this.graph.input.gain.value = settings.gain;
    this.graph.volume.gain.value = settings.volume ** 2; // so that the slider's steps sound even
  }

  /** `graph` stays the same until its last user has released it. @param {AudioUse} use @param {object} user */
  acquire(use, user) {
    this.#users[use].add(user);
    if (use === "microphone" || use === "handsFree") this.#microphonesOpened++;
    if (use === "ring" || use === "music" || use === "handsFree") {
      this.#resumeBy = performance.now() + RESUME_WITHIN_MS;
      setTimeout(() => this.#changed(), RESUME_WITHIN_MS + 1);
    }
    this.resume();
    this.#changed();
  }

  resume() {
    // A refusal leaves the state as it was, and that is what is reported.
    this.graph.context.resume().catch(() => {});
  }

  /** @param {AudioUse} use @param {object} user */
  release(use, user) {
    if (!this.#users[use].delete(user)) return;
    this.#changed();
    if (this.#microphonesOpened >= MICROPHONES_PER_CONTEXT && !this.#nextGraph)
      this.#prepareNextGraph();
  }

  get #isInUse() {
    return Object.values(this.#users).some((users) => users.size > 0);
  }

  async #prepareNextGraph() {
    this.#microphonesOpened = 0;
    const graph = new AudioGraph(this.graph.context.sampleRate);
    try {
      await graph.loaded;
      graph.context.suspend();
      this.#nextGraph = graph;
    } catch {
      graph.context.close(); // the gateway is away, and the present one serves as well
    }
  }

  #onTap() {
    if (this.#nextGraph && !this.#isInUse) {
      this.graph.context.close();
      this.#setGraph(this.#nextGraph);
      this.#nextGraph = undefined;
    }
    this.resume();
  }

  /** @param {AudioGraph} graph */
  #setGraph(graph) {
    this.graph = graph;
    graph.context.onstatechange = () => this.#changed();
    this.configure(this.settings);
    this.#changed();
  }

  #changed() {
    const { context } = this.graph;
    this.hasRun ||= context.state === "running";
    const { ring, music, handsFree } = this.#users;
    const isOverdue =
      ring.size + music.size + handsFree.size > 0 && performance.now() >= this.#resumeBy;
    this.isBlocked = context.state !== "running" && (this.isBlocked || this.isPlaying || isOverdue);
    // In any other mode, an iPad that is set to silent plays nothing.
    const mode = this.isRecording ? "play-and-record" : "playback";
    if (navigator.audioSession) navigator.audioSession.type = mode;
    this.dispatchEvent(new Event("change"));
    clearTimeout(this.#suspendTimer);
    if (this.#isInUse || context.state !== "running") return;
    this.#suspendTimer = setTimeout(() => context.suspend(), SUSPEND_AFTER_MS);
  }
}
