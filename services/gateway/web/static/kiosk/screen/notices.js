// The one line that says what is wrong, and how to put it right.

import { byId } from "../../common/dom.js";

/** @typedef {"link" | "microphone" | "sound" | "turn" | "touch" | "ring"} Cause */

export class Notices {
  #texts = { link: "", microphone: "", sound: "", turn: "", touch: "", ring: "" }; // the gravest first

  /** @param {Cause} cause @param {string} text empty once it is over */
  set(cause, text) {
    this.#texts[cause] = text;
    const shown = Object.values(this.#texts).find(Boolean) ?? "";
    // A screen reader reads out each change, and a retry is no news.
    if (byId("notice").textContent !== shown) byId("notice").textContent = shown;
    document.body.classList.toggle("troubled", Boolean(shown));
  }
}
