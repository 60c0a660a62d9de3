// The cards for scheduled items.

import { byId, make } from "../../common/dom.js";
import { formatDuration, titleOf } from "../../common/scheduled-items.js";
import { iconButton, wordButton } from "./buttons.js";

/** Shows every timer, and each alarm or reminder that is due on this device. */
export class ScheduleCards {
  #onAction;
  #drawn = "";

  /** @param {(verb: string, item: ScheduledItem) => void} onAction */
  constructor(onAction) {
    this.#onAction = onAction;
  }

  /** @param {ScheduledItem[]} items @param {number} now */
  show(items, now) {
    const secondsLeft = (/** @type {ScheduledItem} */ item) => item.left ?? (item.due ?? 0) - now;
    const shown = items
      .filter((item) => item.kind === "timer" || (item.here && secondsLeft(item) <= 0))
      .sort((item, other) => Number(secondsLeft(item) > 0) - Number(secondsLeft(other) > 0));
    const drawn = JSON.stringify(
      shown.map((item) => [item.id, item.due, item.told, secondsLeft(item) > 0]),
    );
    // Redraw only on a change, since redrawing loses a tap in progress.
    if (drawn !== this.#drawn) {
      byId("deadlines").replaceChildren(
        ...shown.map((item) => this.#card(item, secondsLeft(item) <= 0)),
      );
    }
    this.#drawn = drawn;
    for (const [index, digits] of byId("deadlines").querySelectorAll(".digits").entries()) {
      const { kind, when } = shown[index];
      const seconds = secondsLeft(shown[index]);
      const text = kind === "timer" ? formatDuration(seconds) : (/.*?[AP]M/.exec(when)?.[0] ?? "");
      if (digits.textContent !== text) digits.textContent = text;
    }
  }

  /** @param {ScheduledItem} item @param {boolean} isDue */
  #card(item, isDue) {
    const title = titleOf(item);
    const action = (/** @type {string} */ verb) => () => this.#onAction(verb, item);
    const isPaused = item.due === null;
    const postpone =
      item.kind === "timer"
        ? wordButton("+1 min", title, action("add"))
        : wordButton("Snooze", title, action("snooze"));
    const buttons = isDue
      ? [postpone, wordButton(item.kind === "reminder" ? "Done" : "Stop", title, action("stop"))]
      : [
          isPaused
            ? iconButton("play", `Resume ${title}`, action("resume"))
            : iconButton("pause", `Pause ${title}`, action("pause")),
          iconButton("close", `Cancel ${title}`, action("cancel")),
        ];
    const className = `strip ${item.kind}${isDue ? " due" : isPaused ? " paused" : ""}`;
    const details = make("div", "", make("p", "title", title), make("p", "digits"));
    return make("li", className, details, ...buttons);
  }
}
