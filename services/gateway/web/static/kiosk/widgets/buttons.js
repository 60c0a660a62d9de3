// The buttons on a card.

import { icon, make, onPress } from "../../common/dom.js";

/** @param {string} name of its icon @param {string} label @param {() => void} onClick */
export function iconButton(name, label, onClick) {
  return joined(make("button", "round", icon(name)), label, onClick);
}

/** @param {string} word @param {string} of what it acts on @param {() => void} onClick */
export function wordButton(word, of, onClick) {
  return joined(make("button", "", word), `${word} ${of}`, onClick);
}

/** @param {HTMLButtonElement} button @param {string} label @param {() => void} onClick */
function joined(button, label, onClick) {
  button.setAttribute("aria-label", label);
  onPress(button, onClick);
  return button;
}
