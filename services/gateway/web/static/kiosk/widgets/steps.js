// The widget that shows a recipe or a how-to, one step at a time.

import { byId, make } from "../../common/dom.js";
import { iconButton, wordButton } from "./buttons.js";

let drawn = "";

/** @param {Steps | null} recipe @param {SendAction} sendAction */
export function showSteps(recipe, sendAction) {
  if (drawn === JSON.stringify(recipe)) return;
  drawn = JSON.stringify(recipe);
  if (!recipe) return byId("steps").replaceChildren();
  const { title, steps, at } = recipe;
  const back = wordButton("Back", "a step", () => sendAction("steps.go", { to: at }));
  const next = wordButton("Next", "step", () => sendAction("steps.go", { to: at + 2 }));
  [back.disabled, next.disabled] = [at === 0, at + 1 === steps.length];
  const close = iconButton("close", "Close the steps", () => sendAction("steps.close"));
  const position = make("p", "hint", `Step ${at + 1} of ${steps.length}`);
  byId("steps").replaceChildren(
    make("h2", "", title),
    make("p", "step", steps[at]),
    make("div", "buttons", position, back, next, close),
  );
}
