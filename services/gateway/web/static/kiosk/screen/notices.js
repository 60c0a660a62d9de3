// The notice line, which says what is wrong and how to fix it.

import { byId } from "../../common/dom.js";

/** @typedef {"connection" | "microphone" | "sound" | "turn" | "cardAction" | "ring"} NoticeKind */

/** Keeps one notice of each kind, and shows the most serious. */
export class Notices {
  #texts = { connection: "", microphone: "", sound: "", turn: "", cardAction: "", ring: "" }; // most serious first

  /** @param {NoticeKind} kind @param {string} text empty to clear it */
  set(kind, text) {
    this.#texts[kind] = text;
    const shown = Object.values(this.#texts).find(Boolean) ?? "";
    // A screen reader announces every write, so skip those that change nothing.
    if (byId("notice").textContent !== shown) byId("notice").textContent = shown;
    document.body.classList.toggle("with-notice", Boolean(shown));
  }
}
