// The recorder page: prompts one speaker at a time to record each sentence.

import { Recording } from "./recording.js";
import { byId } from "./static/common/dom.js";

const MAX_RECORDING_MS = 30_000;

const [speaker, words] = ["speaker", "words"].map((id) => byId(id, HTMLInputElement));

/** @type {string[]} */
let sentences = [];
let index = 0;
let savedCount = 0;
/** @type {Recording | undefined} */
let recording;
/** @type {"ready" | "recording" | "recorded"} */
let stage = "ready";
let isBusy = false;
let timer = 0;

/**
 * @param {string} route
 * @param {Record<string, string>} [query]
 * @param {Blob} [body]
 */
async function requestJson(route, query = {}, body = undefined) {
  const params = new URLSearchParams({ speaker: speaker.value, ...query });
  const response = await fetch(`${route}?${params}`, { method: body ? "POST" : "GET", body }).catch(
    () => undefined,
  );
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok) return answer;
  throw new Error(answer?.error ?? "The box is not recording. Run inglenook eval record again.");
}

/** @param {typeof stage} next */
function setStage(next) {
  stage = next;
  byId("record").textContent = { ready: "Record", recording: "Stop", recorded: "Again" }[stage];
  byId("record").classList.toggle("main", stage !== "recorded");
  byId("review").hidden = byId("keep").hidden = stage !== "recorded";
}

/** @param {number} next */
function showSentence(next) {
  discardRecording();
  index = next;
  const isOver = index >= sentences.length;
  byId("who").hidden = !isOver;
  byId("saying").hidden = isOver;
  const name = speaker.value;
  if (isOver) {
    const summary = sentences.length
      ? `Recordings saved: ${savedCount}.`
      : "You have said them all.";
    byId("thanks").textContent = `Thank you, ${name}. ${summary} Who is next?`;
    speaker.value = "";
    return;
  }
  byId("progress").textContent = `${name}, say this (${index + 1} of ${sentences.length})`;
  byId("sentence").textContent = words.value = sentences[index];
}

function discardRecording() {
  clearTimeout(timer);
  recording?.close();
  recording = undefined;
  setStage("ready");
}

async function record() {
  if (stage === "recording") {
    clearTimeout(timer);
    await recording?.stop();
    return setStage("recorded");
  }
  discardRecording();
  recording = new Recording();
  await recording.start().catch(({ message }) => {
    throw new Error(`The microphone would not open (${message}). Allow it, and tap again.`);
  });
  timer = setTimeout(() => byId("record").click(), MAX_RECORDING_MS);
  setStage("recording");
}

async function save() {
  await requestJson("takes", { text: words.value, rate: String(recording?.rate) }, recording?.pcm);
  savedCount++;
  showSentence(index + 1);
}

async function begin() {
  sentences = await requestJson("sentences");
  savedCount = 0;
  showSentence(0);
}

/**
 * Runs one handler at a time, so that a double tap saves nothing twice.
 * @param {string} id
 * @param {string} eventType
 * @param {() => unknown} work
 */
function on(id, eventType, work) {
  byId(id).addEventListener(eventType, async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    byId("fault").textContent = "";
    try {
      await work();
    } catch (error) {
      byId("fault").textContent = /** @type {Error} */ (error).message;
    }
    isBusy = false;
  });
}

on("name-form", "submit", begin);
on("record", "click", record);
on("play", "click", () => recording?.play());
on("keep", "click", save);
on("skip", "click", () => showSentence(index + 1));
on("finish", "click", () => showSentence(sentences.length));
