// Leads one speaker at a time through the sentences.

import { Take } from "./recording.js";

const LONGEST_MS = 30_000;

const element = (/** @type {string} */ id) =>
  /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {string[]} */
let sentences = [];
let at = 0;
let kept = 0;
/** @type {Take | undefined} */
let take;
/** @type {"ready" | "recording" | "recorded"} */
let stage = "ready";
let isBusy = false;
let timer = 0;

/**
 * @param {string} route
 * @param {Record<string, string>} [query]
 * @param {Blob} [body]
 */
async function call(route, query = {}, body = undefined) {
  const asked = new URLSearchParams({ speaker: element("speaker").value, ...query });
  const response = await fetch(`${route}?${asked}`, { method: body ? "POST" : "GET", body }).catch(
    () => undefined,
  );
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok) return answer;
  throw new Error(answer?.error ?? "The box is not recording. Run inglenook eval record again.");
}

/** @param {typeof stage} next */
function enter(next) {
  stage = next;
  element("record").textContent = { ready: "Record", recording: "Stop", recorded: "Again" }[stage];
  element("record").classList.toggle("main", stage !== "recorded");
  element("review").hidden = element("keep").hidden = stage !== "recorded";
}

/** @param {number} next */
function show(next) {
  drop();
  at = next;
  const isOver = at >= sentences.length;
  element("who").hidden = !isOver;
  element("saying").hidden = isOver;
  const name = element("speaker").value;
  if (isOver) {
    const news = sentences.length ? `Recordings saved: ${kept}.` : "You have said them all.";
    element("thanks").textContent = `Thank you, ${name}. ${news} Who is next?`;
    element("speaker").value = "";
    return;
  }
  element("progress").textContent = `${name}, say this (${at + 1} of ${sentences.length})`;
  element("sentence").textContent = element("words").value = sentences[at];
}

function drop() {
  clearTimeout(timer);
  take?.close();
  take = undefined;
  enter("ready");
}

async function record() {
  if (stage === "recording") {
    clearTimeout(timer);
    await take?.stop();
    return enter("recorded");
  }
  drop();
  take = new Take();
  await take.start().catch(({ message }) => {
    throw new Error(`The microphone would not open (${message}). Allow it, and tap again.`);
  });
  timer = setTimeout(() => element("record").click(), LONGEST_MS);
  enter("recording");
}

async function keep() {
  await call("takes", { text: element("words").value, rate: String(take?.rate) }, take?.pcm);
  kept++;
  show(at + 1);
}

async function begin() {
  sentences = await call("sentences");
  kept = 0;
  show(0);
}

/**
 * One at a time, so that a double tap saves nothing twice.
 * @param {string} id
 * @param {string} kind
 * @param {() => unknown} work
 */
function on(id, kind, work) {
  element(id).addEventListener(kind, async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    element("fault").textContent = "";
    try {
      await work();
    } catch (error) {
      element("fault").textContent = /** @type {Error} */ (error).message;
    }
    isBusy = false;
  });
}

on("name-form", "submit", begin);
on("record", "click", record);
on("play", "click", () => take?.play());
on("keep", "click", keep);
on("skip", "click", () => show(at + 1));
on("finish", "click", () => show(sentences.length));
