// Plays some speech with the microphone open, and measures how much of it comes back.

import { VOICE_RATE } from "../../common/pcm.js";
import { powerOf } from "./loudness.js";
import { Microphone } from "./microphone.js";
import { Speaker } from "./speaker.js";

const BLOCK_S = 0.02; // the length of a microphone block
const QUIET_BLOCKS = 50;
const MAX_DELAY_BLOCKS = 40;
const TIMEOUT_MS = 30_000;

/** @typedef {{ noiseDb: number, echoDb: number, delayMs: number }} Echo `echoDb` is relative to the speech */

/**
 * Plays the speech twice, since the browser's echo canceller adapts during the first play.
 * @param {AudioManager} audio
 * @param {Int16Array} speech
 * @param {AbortSignal} signal
 * @returns {Promise<Echo>}
 */
export async function measureEcho(audio, speech, signal) {
  const rate = audio.graph.context.sampleRate;
  const played = blockPowers(speech, BLOCK_S * VOICE_RATE);
  /** @type {{ power: number, contextFrame: number }[]} */
  const heard = [];
  /** @type {Speaker | undefined} */
  let speaker;
  /** @type {Microphone | undefined} */
  let microphone;
  let timer = 0;
  try {
    await new Promise((resolve, reject) => {
      if (signal.aborted) throw new Error("");
      /** @param {Int16Array} pcm @param {number} contextFrame */
      const onAudio = (pcm, contextFrame) => {
        heard.push({ power: powerOf(pcm), contextFrame });
        if (heard.length === QUIET_BLOCKS) {
          speaker = new Speaker(audio, () => {});
          for (const _ of [1, 2]) speaker.add(speech);
        }
        const sinceS = speaker?.isDrained ? (contextFrame - speaker.contextFrame) / rate : 0;
        if (sinceS > (MAX_DELAY_BLOCKS + 2) * BLOCK_S) resolve(null);
      };
      const onError = (/** @type {string} */ message) => reject(new Error(message));
      microphone = new Microphone(audio, { onAudio, onError }, "echoTest");
      signal.onabort = () => onError("");
      timer = setTimeout(() => onError("The test did not finish. Try it again."), TIMEOUT_MS);
    });
  } finally {
    clearTimeout(timer);
    microphone?.close();
    speaker?.close();
  }
  const secondPlayStart = (speaker?.contextFrame ?? 0) - (speech.length / VOICE_RATE) * rate;
  const cutoff = secondPlayStart + (BLOCK_S * rate) / 2;
  const echo = heard.filter((block) => block.contextFrame > cutoff).map(({ power }) => power);
  const noise = mean(heard.slice(QUIET_BLOCKS / 2, QUIET_BLOCKS).map(({ power }) => power));
  return estimateEcho(played, echo, noise);
}

/** @param {number[]} played @param {number[]} heard @param {number} noise @returns {Echo} */
function estimateEcho(played, heard, noise) {
  const envelope = played.map(Math.sqrt);
  const average = mean(envelope);
  const correlations = Array.from({ length: MAX_DELAY_BLOCKS }, (_, delay) =>
    mean(envelope.map((level, index) => (level - average) * Math.sqrt(heard[index + delay] ?? 0))),
  );
  const delay = correlations.indexOf(Math.max(...correlations));
  const echo = mean(heard.slice(delay, delay + played.length)) - noise;
  return { noiseDb: db(noise), echoDb: db(echo / mean(played)), delayMs: 1000 * delay * BLOCK_S };
}

/** @param {Int16Array} pcm @param {number} size */
function blockPowers(pcm, size) {
  return Array.from({ length: Math.floor(pcm.length / size) }, (_, block) =>
    powerOf(pcm.subarray(block * size, (block + 1) * size)),
  );
}

/** @param {number[]} values */
function mean(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** @param {number} power */
function db(power) {
  return 10 * Math.log10(Math.max(power, 1e-10));
}
