// The card for a recipe or a how-to.

import { byId, make } from "../../common/dom.js";
import { iconButton, wordButton } from "./buttons.js";

let seen = "";

/** @param {Steps | null} open @param {import("../../common/lists.js").Act} act */
export function showSteps(open, act) {
  if (seen === JSON.stringify(open)) return;
  seen = JSON.stringify(open);
  if (!open) return byId("steps").replaceChildren();
  const { title, steps, at } = open;
  const back = wordButton("Back", "a step", () => act("steps.go", { to: at }));
  const next = wordButton("Next", "step", () => act("steps.go", { to: at + 2 }));
  [back.disabled, next.disabled] = [at === 0, at + 1 === steps.length];
  const close = iconButton("close", "Close the steps", () => act("steps.close"));
  const place = make("p", "hint", `Step ${at + 1} of ${steps.length}`);
  byId("steps").replaceChildren(
    make("h2", "", title),
    make("p", "step", steps[at]),
    make("div", "buttons", place, back, next, close),
  );
}
