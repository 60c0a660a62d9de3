// Labels the voices, and plays their samples.

import { request } from "./api.js";
import { playPcm, VOICE_RATE } from "./pcm.js";

export const PREPARING_VOICE = "Getting the voice ready. The first time can take a minute.";

const KOKORO_VOICE_NAME = /^([ab])([fm])_(.)(.*)$/;

/** @param {string} name */
export function voiceLabel(name) {
  const [, accent, sex, initial, rest] = KOKORO_VOICE_NAME.exec(name) ?? [];
  if (!initial) return name === "default" ? "The usual voice" : name;
  const kind = `${accent === "a" ? "American" : "British"} ${sex === "f" ? "woman" : "man"}`;
  return `${initial.toUpperCase()}${rest} (${kind})`;
}

/** @type {AudioBufferSourceNode | undefined} */
let playing;

/** @param {string} voice empty for the household's */
export async function fetchSample(voice) {
  const response = await request("POST", "/api/voices/sample", { voice });
  return new Int16Array(await response.arrayBuffer());
}

/** @param {string} voice @param {AudioNode} output */
export async function playSample(voice, output) {
  const pcm = await fetchSample(voice);
  playing?.stop();
  playing = playPcm(pcm, VOICE_RATE, output);
}
