// The one line that says what is wrong, and how to put it right.

import { byId } from "../../common/dom.js";

/** @typedef {"connection" | "microphone" | "sound" | "turn" | "cardAction" | "ring"} NoticeKind */

export class Notices {
  #texts = { connection: "", microphone: "", sound: "", turn: "", cardAction: "", ring: "" }; // the gravest first

  /** @param {NoticeKind} kind @param {string} text empty once it is over */
  set(kind, text) {
    this.#texts[kind] = text;
    const shown = Object.values(this.#texts).find(Boolean) ?? "";
    // A screen reader reads out each change, and a retry is no news.
    if (byId("notice").textContent !== shown) byId("notice").textContent = shown;
    document.body.classList.toggle("with-notice", Boolean(shown));
  }
}
