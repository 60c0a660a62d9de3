// Draws a list of rows, each with a name, notes and one button.

import { make } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {string | number} id
 * @property {string} name
 * @property {string[]} notes
 * @property {string} className
 * @property {() => void} onClick
 */

/** @param {HTMLElement} list @param {string} verb @param {Row[]} rows */
export function showRows(list, verb, rows) {
  const drawn = JSON.stringify(rows);
  if (list.dataset.drawn === drawn) return; // redrawing would lose a tap in progress
  list.dataset.drawn = drawn;
  const focused = document.activeElement?.getAttribute("aria-label");
  list.replaceChildren();
  for (const { name, notes, className, onClick } of rows) {
    const button = make("button", "", verb);
    button.setAttribute("aria-label", `${verb} ${name}`);
    button.addEventListener("click", onClick);
    const lines = notes.filter(Boolean).map((note) => make("span", "hint", note));
    list.append(make("li", className, make("div", "", make("strong", "", name), ...lines), button));
    if (button.getAttribute("aria-label") === focused) button.focus();
  }
}

/** @param {number | string} time */
export function formatDateTime(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
