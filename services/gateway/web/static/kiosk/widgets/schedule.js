// Counts the timers down and rings by the page's own clock, so that it needs no server to do so.

import { Bell } from "../audio/ringer.js";
import { DeadlineCards } from "./schedule-cards.js";

const KEY = "inglenook.deadlines";
const NO_WORD_MS = 3000; // what was stored may be out of date, so the gateway gets its say first
const SNOOZE_S = 9 * 60;
const LONGEST_WAIT_S = 30; // a sleeping tablet's timeouts fall behind

export class Deadlines {
  /** @type {Deadline[]} */
  all = [];
  #bell;
  #cards;
  #act;
  #onChange;
  #aheadS = 0; // of the box's clock
  #isKnown = false;
  #next = 0;
  /** @type {Map<string, number>} until when, for those that were stopped or snoozed here */
  #hushed = new Map();

  /**
   * @param {import("../audio/audio-manager.js").AudioHub} audio
   * @param {import("../../common/lists.js").Act} act
   * @param {() => void} onChange
   */
  constructor(audio, act, onChange) {
    this.#bell = new Bell(audio);
    this.#act = act;
    this.#onChange = onChange;
    this.#cards = new DeadlineCards((verb, deadline) => this.#touch(verb, deadline));
    document.addEventListener("visibilitychange", () => this.#tick());
    setTimeout(() => this.#recall(), NO_WORD_MS);
  }

  get ringing() {
    const now = this.#now;
    const rings = (/** @type {Deadline} */ one) => one.kind !== "reminder" || !one.told;
    return this.#live.filter((one) => one.here && (one.due ?? Infinity) <= now && rings(one));
  }

  /** @param {Sync} sync */
  update({ timers, alarms, reminders, now }) {
    if (!timers || !alarms || !reminders) return this.#recall();
    this.#take([...timers, ...alarms, ...reminders], now - Date.now() / 1000);
    localStorage.setItem(KEY, JSON.stringify([this.all, this.#aheadS]));
  }

  /** Returns whether anything was ringing. */
  stop() {
    const { ringing } = this;
    for (const deadline of ringing) this.#touch("stop", deadline);
    return ringing.length > 0;
  }

  clear() {
    localStorage.removeItem(KEY);
    this.#take([], 0);
  }

  get #now() {
    return Date.now() / 1000 + this.#aheadS;
  }

  get #live() {
    const now = this.#now;
    return this.all.filter((one) => (this.#hushed.get(keyOf(one)) ?? 0) <= now);
  }

  #recall() {
    const [all, aheadS] = JSON.parse(localStorage.getItem(KEY) ?? "[[], 0]");
    if (!this.#isKnown) this.#take(all, aheadS);
  }

  /** @param {Deadline[]} all @param {number} aheadS */
  #take(all, aheadS) {
    [this.all, this.#aheadS, this.#isKnown] = [all, aheadS, true];
    const keys = all.map(keyOf);
    this.#hushed = new Map([...this.#hushed].filter(([key]) => keys.includes(key)));
    this.#tick();
  }

  /** @param {string} verb @param {Deadline} deadline */
  #touch(verb, deadline) {
    const { kind, id, due } = deadline;
    const until = { stop: Infinity, snooze: this.#now + SNOOZE_S }[verb];
    if (until) this.#hushed.set(keyOf(deadline), until);
    const args = verb === "add" ? { seconds: 60 } : until ? { due } : {};
    this.#act(`${kind}.${verb}`, { ids: [id], ...args });
    this.#tick();
  }

  #tick() {
    const now = this.#now;
    this.#bell.ring(this.ringing.length > 0);
    this.#cards.show(this.#live, now);
    this.#onChange();
    clearTimeout(this.#next);
    if (!this.all.length) return;
    const isCounting = this.all.some(({ kind, due }) => kind === "timer" && (due ?? 0) > now);
    const waits = this.all.map(({ due }) => (due ?? 0) - now).filter((wait) => wait > 0);
    const waitS = Math.min(...waits, isCounting ? 1 - (now % 1) : LONGEST_WAIT_S);
    this.#next = setTimeout(() => this.#tick(), 1000 * waitS + 1);
  }
}

/** Of this one ring, and not of the next. @param {Deadline} deadline */
function keyOf({ id, due }) {
  return `${id}:${due}`;
}
