// The household's scheduled items: timers, alarms and reminders.

import { Ringer } from "../audio/ringer.js";
import { ScheduleCards } from "./schedule-cards.js";

const STORAGE_KEY = "inglenook.deadlines";
const RESTORE_AFTER_MS = 3000; // stored items may be stale, so wait this long for the gateway's
const SNOOZE_S = 9 * 60;
const MAX_TICK_S = 30; // timeouts run late on a sleeping tablet

/** Counts down and rings by the page's own clock, so that it works while the gateway is down. */
export class Schedule {
  /** @type {ScheduledItem[]} */
  items = [];
  #ringer;
  #cards;
  #sendAction;
  #onChange;
  #clockOffsetS = 0; // the gateway's clock minus this device's
  #isLoaded = false;
  #timer = 0;
  /** @type {Map<string, number>} by `ringKey`, for items stopped or snoozed on this device */
  #silencedUntil = new Map();

  /** @param {AudioManager} audio @param {SendAction} sendAction @param {() => void} onChange */
  constructor(audio, sendAction, onChange) {
    this.#ringer = new Ringer(audio);
    this.#sendAction = sendAction;
    this.#onChange = onChange;
    this.#cards = new ScheduleCards((verb, item) => this.#onCardAction(verb, item));
    document.addEventListener("visibilitychange", () => this.#tick());
    setTimeout(() => this.#restore(), RESTORE_AFTER_MS);
  }

  get ringing() {
    const now = this.#now;
    const rings = (/** @type {ScheduledItem} */ item) => item.kind !== "reminder" || !item.told;
    return this.#unsilenced.filter(
      (item) => item.here && (item.due ?? Infinity) <= now && rings(item),
    );
  }

  /** @param {SyncFrame} sync */
  update({ timers, alarms, reminders, now }) {
    if (!timers || !alarms || !reminders) return this.#restore();
    this.#setItems([...timers, ...alarms, ...reminders], now - Date.now() / 1000);
    localStorage.setItem(STORAGE_KEY, JSON.stringify([this.items, this.#clockOffsetS]));
  }

  /** Returns whether anything was ringing. */
  stopRinging() {
    const { ringing } = this;
    for (const item of ringing) this.#onCardAction("stop", item);
    return ringing.length > 0;
  }

  clear() {
    localStorage.removeItem(STORAGE_KEY);
    this.#setItems([], 0);
  }

  get #now() {
    return Date.now() / 1000 + this.#clockOffsetS;
  }

  get #unsilenced() {
    const now = this.#now;
    return this.items.filter((item) => (this.#silencedUntil.get(ringKey(item)) ?? 0) <= now);
  }

  #restore() {
    const [items, clockOffsetS] = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[[], 0]");
    if (!this.#isLoaded) this.#setItems(items, clockOffsetS);
  }

  /** @param {ScheduledItem[]} items @param {number} clockOffsetS */
  #setItems(items, clockOffsetS) {
    [this.items, this.#clockOffsetS, this.#isLoaded] = [items, clockOffsetS, true];
    const keys = items.map(ringKey);
    this.#silencedUntil = new Map([...this.#silencedUntil].filter(([key]) => keys.includes(key)));
    this.#tick();
  }

  /** @param {string} verb @param {ScheduledItem} item */
  #onCardAction(verb, item) {
    const { kind, id, due } = item;
    const until = { stop: Infinity, snooze: this.#now + SNOOZE_S }[verb];
    if (until) this.#silencedUntil.set(ringKey(item), until);
    const args = verb === "add" ? { seconds: 60 } : until ? { due } : {};
    this.#sendAction(`${kind}.${verb}`, { ids: [id], ...args });
    this.#tick();
  }

  #tick() {
    const now = this.#now;
    this.#ringer.setRinging(this.ringing.length > 0);
    this.#cards.show(this.#unsilenced, now);
    this.#onChange();
    clearTimeout(this.#timer);
    if (!this.items.length) return;
    const isCounting = this.items.some(({ kind, due }) => kind === "timer" && (due ?? 0) > now);
    const waits = this.items.map(({ due }) => (due ?? 0) - now).filter((wait) => wait > 0);
    const waitS = Math.min(...waits, isCounting ? 1 - (now % 1) : MAX_TICK_S);
    this.#timer = setTimeout(() => this.#tick(), 1000 * waitS + 1);
  }
}

/** Identifies one ring of an item, which may repeat. @param {ScheduledItem} item */
function ringKey({ id, due }) {
  return `${id}:${due}`;
}
