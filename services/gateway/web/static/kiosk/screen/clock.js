// The clock, and the sleep hours that dim it.

import { byId } from "../../common/dom.js";

const MINUTE_MS = 60_000;
const STIRRED_MS = 30_000;

/** @typedef {Pick<Settings, "zone" | "sleep_from" | "sleep_until">} Hours */

export class Clock {
  /** @type {Hours} */
  #hours = { zone: "", sleep_from: "", sleep_until: "" };
  #next = 0;
  #stirred = 0;

  constructor() {
    document.addEventListener("visibilitychange", () => this.#tick());
    for (const event of ["click", "keydown"]) document.addEventListener(event, () => this.#stir());
    this.#tick();
  }

  /** @param {Hours} hours */
  configure({ zone, sleep_from, sleep_until }) {
    this.#hours = { zone: isKnownZone(zone) ? zone : "", sleep_from, sleep_until };
    this.#tick();
  }

  #tick() {
    const { zone, sleep_from: from, sleep_until: until } = this.#hours;
    const now = new Date();
    /** @param {Intl.DateTimeFormatOptions} options @param {string} [locale] */
    const format = (options, locale) =>
      new Intl.DateTimeFormat(locale, { ...options, timeZone: zone || undefined });
    const parts = format({ hour: "numeric", minute: "2-digit" }).formatToParts(now);
    const digits = parts.filter(({ type }) => type !== "dayPeriod").map(({ value }) => value);
    byId("time").textContent = digits.join("").trim();
    byId("half-day").textContent = parts.find(({ type }) => type === "dayPeriod")?.value ?? "";
    byId("date").textContent = format({ weekday: "long", day: "numeric", month: "long" }).format(
      now,
    );

    const time = format({ timeStyle: "short" }, "en-GB").format(now); // HH:MM, which sorts
    const isNight = from <= until ? from <= time && time < until : from <= time || time < until;
    document.body.classList.toggle("night", isNight && !this.#stirred);
    clearTimeout(this.#next);
    this.#next = setTimeout(() => this.#tick(), MINUTE_MS - (now.getTime() % MINUTE_MS));
  }

  #stir() {
    document.body.classList.remove("night");
    clearTimeout(this.#stirred);
    this.#stirred = setTimeout(() => {
      this.#stirred = 0;
      this.#tick();
    }, STIRRED_MS);
  }
}

/** An old tablet lacks the newer names, such as Europe/Kyiv. @param {string} timeZone */
function isKnownZone(timeZone) {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}
