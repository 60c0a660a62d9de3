// Draws the overlay that shows how long each stage of a turn took.

import { byId, make } from "../../common/dom.js";

const STAGES = {
  paused_ms: "Pause noticed",
  heard_ms: "Transcribed",
  closed_ms: "Question over",
  first_text_ms: "First words",
  first_voice_ms: "First sound made",
  first_audio_ms: "First sound sent",
};

/** @param {EndFrame} end */
export function showTimings({ timings, route, outcome }) {
  const reached = Object.entries(STAGES).filter(([key]) => key in timings);
  const longest = Math.max(1, ...reached.map(([key]) => timings[key]));
  const rows = reached.map(([key, label]) => {
    const bar = make("span", "bar");
    bar.style.width = `${(100 * timings[key]) / longest}%`;
    return make("li", "", make("span", "", label), bar, make("span", "", `${timings[key]} ms`));
  });
  byId("timings").replaceChildren(make("p", "", route ?? outcome), make("ul", "", ...rows));
}
