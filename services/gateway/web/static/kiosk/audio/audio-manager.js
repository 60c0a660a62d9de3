// Manages the one audio context that the microphone, speech, ringer and music share.

import { AudioGraph } from "./graph.js";

// A running context uses 5% of a core, so it is suspended once the last sound has played out.
const SUSPEND_AFTER_MS = 1000;
// Chromium leaks 55 KB for each microphone opened, until the context is closed.
const MICROPHONES_PER_CONTEXT = 20;

const RESUME_WITHIN_MS = 500; // a context that is not running by then is blocked
const MUTED_KEY = "inglenook.muted";

/**
 * What the context is needed for. "microphone" is open for one question or test, and "handsFree"
 * between turns. "question" lasts while a turn listens, and "standby" while sound may be needed
 * soon. "duck" is the gateway's request to lower all sound.
 * @typedef {"microphone" | "handsFree" | "question" | "duck" | "speaker" | "standby" | "ring" | "music"} AudioUse
 */

/** Tracks who is using the audio context, and fires `change` when that or `isBlocked` changes. */
export class AudioManager extends EventTarget {
  graph = new AudioGraph();
  settings = { microphone: "", gain: 1, volume: 1 };
  isBlocked = false;
  hasRun = false; // false until the browser has allowed sound, which takes a tap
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
    // Browsers start sound only during a tap, and locking the screen stops it again.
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

  /** Whether someone is, or may be, speaking to the assistant. */
  get mayHearSpeech() {
    return this.hasExclusiveMicrophone || this.isDucked || this.#users.question.size > 0;
  }

  get isDucked() {
    return this.#users.duck.size > 0;
  }

  get isRinging() {
    return this.#users.ring.size > 0;
  }

  /** Stored in the browser, so that muting works offline and survives a reload. */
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

  get shouldDuckMusic() {
    return this.isPlaying || this.isDucked || this.isRinging || this.#users.standby.size > 0;
  }

  /** The samples being played, before the volume is applied. */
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

  /** `graph` is not replaced until every user has released it. @param {AudioUse} use @param {object} user */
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
    // If the browser refuses, the context stays suspended and `isBlocked` reports it.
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
      graph.context.close(); // the worklets could not be fetched, so keep the current graph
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
