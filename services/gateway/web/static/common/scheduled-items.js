// How a timer, an alarm or a reminder is named on a page.

import { showRows } from "./rows.js";

/** As in 1:05:09. @param {number} seconds */
export function clockFace(seconds) {
  const whole = Math.max(Math.ceil(seconds), 0);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (/** @type {number} */ count) => `${count}`.padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** @param {Deadline} deadline */
export function titleOf({ kind, name, seconds }) {
  if (kind === "reminder") return `Reminder ${name}`.trim();
  const title = `${name || (kind === "timer" ? clockFace(seconds) : "")} ${kind}`.trim();
  return title.replace(/^./, (first) => first.toUpperCase());
}

/** @param {HTMLElement} list @param {Deadline[]} deadlines @param {import("./lists.js").Act} act */
export function showDeadlineRows(list, deadlines, act) {
  const rows = deadlines.map((one) => ({
    id: one.id,
    name: titleOf(one),
    notes: [one.when],
    look: "",
    act: () => act(`${one.kind}.cancel`, { ids: [one.id] }),
  }));
  showRows(list, "Cancel", rows);
}
