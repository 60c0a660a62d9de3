// Builds the buttons on a widget's card.

import { icon, make, onPress } from "../../common/dom.js";

/** @param {string} name of its icon @param {string} label @param {() => void} onClick */
export function iconButton(name, label, onClick) {
  return labelled(make("button", "round", icon(name)), label, onClick);
}

/** @param {string} word @param {string} subject what it acts on @param {() => void} onClick */
export function wordButton(word, subject, onClick) {
  return labelled(make("button", "", word), `${word} ${subject}`, onClick);
}

/** @param {HTMLButtonElement} button @param {string} label @param {() => void} onClick */
function labelled(button, label, onClick) {
  button.setAttribute("aria-label", label);
  onPress(button, onClick);
  return button;
}
