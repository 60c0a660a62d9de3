// The kiosk's clock.

import { byId } from "../../common/dom.js";

const MINUTE_MS = 60_000;
const UNDIM_MS = 30_000;

/** @typedef {Pick<Settings, "zone" | "sleep_from" | "sleep_until">} ClockSettings */

/** Shows the time and date, and dims the screen in the sleep hours until it is touched. */
export class Clock {
  /** @type {ClockSettings} */
  #settings = { zone: "", sleep_from: "", sleep_until: "" };
  #tickTimer = 0;
  #undimTimer = 0;

  constructor() {
    document.addEventListener("visibilitychange", () => this.#tick());
    for (const event of ["click", "keydown"]) document.addEventListener(event, () => this.#undim());
    this.#tick();
  }

  /** @param {ClockSettings} settings */
  configure({ zone, sleep_from, sleep_until }) {
    this.#settings = { zone: isKnownZone(zone) ? zone : "", sleep_from, sleep_until };
    this.#tick();
  }

  #tick() {
    const { zone, sleep_from: from, sleep_until: until } = this.#settings;
    const now = new Date();
    /** @param {Intl.DateTimeFormatOptions} options @param {string} [locale] */
    const format = (options, locale) =>
      new Intl.DateTimeFormat(locale, { ...options, timeZone: zone || undefined });
    const parts = format({ hour: "numeric", minute: "2-digit" }).formatToParts(now);
    const digits = parts.filter(({ type }) => type !== "dayPeriod").map(({ value }) => value);
    byId("time").textContent = digits.join("").trim();
    byId("half-day").textContent = parts.find(({ type }) => type === "dayPeriod")?.value ?? "";
    const date = format({ weekday: "long", day: "numeric", month: "long" });
    byId("date").textContent = date.format(now);

    const time = format({ timeStyle: "short" }, "en-GB").format(now); // HH:MM, to compare as text
    const isNight = from <= until ? from <= time && time < until : from <= time || time < until;
    document.body.classList.toggle("night", isNight && !this.#undimTimer);
    clearTimeout(this.#tickTimer);
    this.#tickTimer = setTimeout(() => this.#tick(), MINUTE_MS - (now.getTime() % MINUTE_MS));
  }

  #undim() {
    document.body.classList.remove("night");
    clearTimeout(this.#undimTimer);
    this.#undimTimer = setTimeout(() => {
      this.#undimTimer = 0;
      this.#tick();
    }, UNDIM_MS);
  }
}

/** An old tablet lacks newer zone names, such as Europe/Kyiv. @param {string} timeZone */
function isKnownZone(timeZone) {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}
