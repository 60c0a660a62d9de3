// The Answer times section: a summary and a bar chart.

import { byId, makeSvg } from "../common/dom.js";
import { formatDateTime } from "../common/rows.js";
import { ownerRequest } from "./sign-in.js";

/** @typedef {{ time: string, route: string, ms: number }} Answer */

const [WIDTH, HEIGHT] = [480, 270];
const [LEFT, TOP, BOTTOM] = [44, 34, 244];
const STEPS_MS = [100, 250, 500, 1000, 2500, 5000, 10_000, 30_000];
const MAX_GRID_LINES = 5;
const MIN_BARS = 20;

let drawn = "";

export async function refreshAnswerTimes() {
  /** @type {{ answers: Answer[] }} */
  const { answers } = await ownerRequest("GET", "times");
  if (drawn === JSON.stringify(answers)) return;
  drawn = JSON.stringify(answers);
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
  const percentile = (/** @type {number} */ share) =>
    seconds(sorted[Math.ceil(share * sorted.length) - 1]);
  return (
    "From the end of a question to the first sound, " +
    `half took ${percentile(0.5)} or less, and nine in ten took ${percentile(0.9)} or less.`
  );
}

/** @param {Answer[]} answers */
function chart(answers) {
  const slowest = Math.max(1, ...answers.map(({ ms }) => ms));
  const step = STEPS_MS.find((ms) => slowest <= ms * MAX_GRID_LINES) ?? slowest;
  const lines = Math.ceil(slowest / step);
  const y = (/** @type {number} */ ms) => BOTTOM - ((BOTTOM - TOP) * ms) / (lines * step);
  const grid = Array.from({ length: lines + 1 }, (_, line) => line * step).flatMap((ms) => [
    makeSvg("line", { x1: LEFT, x2: WIDTH, y1: y(ms), y2: y(ms) }),
    makeSvg("text", { x: LEFT - 6, y: y(ms) + 4, "text-anchor": "end" }, seconds(ms)),
  ]);
  const barSpacing = (WIDTH - LEFT) / Math.max(answers.length, MIN_BARS);
  const bars = answers.map(({ time, route, ms }, index) => {
    const box = {
      x: LEFT + index * barSpacing,
      y: y(ms),
      width: 0.75 * barSpacing,
      height: BOTTOM - y(ms),
    };
    const title = makeSvg("title", {}, `${formatDateTime(time)}, ${route}: ${seconds(ms)}`);
    return makeSvg("rect", { ...box, rx: 2, class: route === "llm" ? "model" : "skill" }, title);
  });
  return makeSvg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-labelledby": "times-summary" },
    ...grid,
    ...bars,
    makeSvg("text", { x: LEFT, y: 16, class: "skill" }, "● By a skill"),
    makeSvg("text", { x: LEFT + 100, y: 16, class: "model" }, "● By the language model"),
    makeSvg("text", { x: LEFT, y: HEIGHT - 6 }, `Since ${formatDateTime(answers[0].time)}`),
  );
}
