// A card for each timer, and for each alarm or reminder that has come due here.

import { byId, make } from "../../common/dom.js";
import { clockFace, titleOf } from "../../common/scheduled-items.js";
import { iconButton, wordButton } from "./buttons.js";

export class DeadlineCards {
  #touch;
  #seen = "";

  /** @param {(verb: string, deadline: Deadline) => void} touch */
  constructor(touch) {
    this.#touch = touch;
  }

  /** @param {Deadline[]} deadlines @param {number} now */
  show(deadlines, now) {
    const left = (/** @type {Deadline} */ one) => one.left ?? (one.due ?? 0) - now;
    const shown = deadlines
      .filter((one) => one.kind === "timer" || (one.here && left(one) <= 0))
      .sort((one, other) => Number(left(one) > 0) - Number(left(other) > 0));
    const seen = JSON.stringify(shown.map((one) => [one.id, one.due, one.told, left(one) > 0]));
    // Drawing them again would drop a tap that is under way.
    if (seen !== this.#seen) {
      byId("deadlines").replaceChildren(...shown.map((one) => this.#card(one, left(one) <= 0)));
    }
    this.#seen = seen;
    for (const [at, face] of byId("deadlines").querySelectorAll(".face").entries()) {
      const { kind, when } = shown[at];
      const text =
        kind === "timer" ? clockFace(left(shown[at])) : (/.*?[AP]M/.exec(when)?.[0] ?? "");
      if (face.textContent !== text) face.textContent = text;
    }
  }

  /** @param {Deadline} deadline @param {boolean} isDue */
  #card(deadline, isDue) {
    const title = titleOf(deadline);
    const on = (/** @type {string} */ verb) => () => this.#touch(verb, deadline);
    const isPaused = deadline.due === null;
    const later =
      deadline.kind === "timer"
        ? wordButton("+1 min", title, on("add"))
        : wordButton("Snooze", title, on("snooze"));
    const buttons = isDue
      ? [later, wordButton(deadline.kind === "reminder" ? "Done" : "Stop", title, on("stop"))]
      : [
          isPaused
            ? iconButton("play", `Resume ${title}`, on("resume"))
            : iconButton("pause", `Pause ${title}`, on("pause")),
          iconButton("close", `Cancel ${title}`, on("cancel")),
        ];
    const look = `strip ${deadline.kind}${isDue ? " due" : isPaused ? " paused" : ""}`;
    const words = make("div", "", make("p", "title", title), make("p", "face"));
    return make("li", look, words, ...buttons);
  }
}
