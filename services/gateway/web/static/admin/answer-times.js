// The chart of answer times.

import { byId, draw } from "../common/dom.js";
import { when } from "../common/rows.js";
import { asOwner } from "./sign-in.js";

/** @typedef {{ time: string, route: string, ms: number }} Answer */

const [WIDTH, HEIGHT] = [480, 270];
const [LEFT, TOP, BOTTOM] = [44, 34, 244];
const STEPS_MS = [100, 250, 500, 1000, 2500, 5000, 10_000, 30_000];
const MOST_LINES = 5;
const FEWEST_BARS = 20;

let shown = "";

export async function refreshTimes() {
  /** @type {{ answers: Answer[] }} */
  const { answers } = await asOwner("GET", "times");
  if (shown === JSON.stringify(answers)) return;
  shown = JSON.stringify(answers);
  byId("times-summary").textContent = summary(answers.map(({ ms }) => ms).sort((a, b) => a - b));
  byId("times").replaceChildren(...(answers.length ? [chart(answers)] : []));
}

/** @param {number} ms */
function seconds(ms) {
  return `${Number((ms / 1000).toFixed(2))} s`;
}

/** @param {number[]} sorted */
function summary(sorted) {
  if (!sorted.length) return "Nothing has been answered yet.";
  const within = (/** @type {number} */ share) =>
    seconds(sorted[Math.ceil(share * sorted.length) - 1]);
  return (
    "From the end of a question to the first sound, " +
    `half took ${within(0.5)} or less, and nine in ten took ${within(0.9)} or less.`
  );
}

/** @param {Answer[]} answers */
function chart(answers) {
  const slowest = Math.max(1, ...answers.map(({ ms }) => ms));
  const step = STEPS_MS.find((ms) => slowest <= ms * MOST_LINES) ?? slowest;
  const lines = Math.ceil(slowest / step);
  const y = (/** @type {number} */ ms) => BOTTOM - ((BOTTOM - TOP) * ms) / (lines * step);
  const grid = Array.from({ length: lines + 1 }, (_, line) => line * step).flatMap((ms) => [
    draw("line", { x1: LEFT, x2: WIDTH, y1: y(ms), y2: y(ms) }),
    draw("text", { x: LEFT - 6, y: y(ms) + 4, "text-anchor": "end" }, seconds(ms)),
  ]);
  const pitch = (WIDTH - LEFT) / Math.max(answers.length, FEWEST_BARS);
  const bars = answers.map(({ time, route, ms }, index) => {
    const box = { x: LEFT + index * pitch, y: y(ms), width: 0.75 * pitch, height: BOTTOM - y(ms) };
    const title = draw("title", {}, `${when(time)}, ${route}: ${seconds(ms)}`);
    return draw("rect", { ...box, rx: 2, class: route === "llm" ? "model" : "skill" }, title);
  });
  return draw(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-labelledby": "times-summary" },
    ...grid,
    ...bars,
    draw("text", { x: LEFT, y: 16, class: "skill" }, "● By a skill"),
    draw("text", { x: LEFT + 100, y: 16, class: "model" }, "● By the language model"),
    draw("text", { x: LEFT, y: HEIGHT - 6 }, `Since ${when(answers[0].time)}`),
  );
}
