// A list of things, each with one button.

import { make } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {string | number} id
 * @property {string} name
 * @property {string[]} notes
 * @property {string} look
 * @property {() => void} act
 */

/** @param {HTMLElement} list @param {string} verb @param {Row[]} rows */
export function showRows(list, verb, rows) {
  const seen = JSON.stringify(rows);
  if (list.dataset.seen === seen) return; // drawing it again would drop a tap that is under way
  list.dataset.seen = seen;
  const focused = document.activeElement?.getAttribute("aria-label");
  list.replaceChildren();
  for (const { name, notes, look, act } of rows) {
    const button = make("button", "", verb);
    button.setAttribute("aria-label", `${verb} ${name}`);
    button.addEventListener("click", act);
    const lines = notes.filter(Boolean).map((note) => make("span", "hint", note));
    list.append(make("li", look, make("div", "", make("strong", "", name), ...lines), button));
    if (button.getAttribute("aria-label") === focused) button.focus();
  }
}

/** @param {number | string} time */
export function when(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
