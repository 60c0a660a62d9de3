// Plays some speech with the microphone open, and measures how much of it comes back.

import { VOICE_RATE } from "../../common/pcm.js";
import { powerOf } from "./loudness.js";
import { Microphone } from "./microphone.js";
import { Speaker } from "./speaker.js";

const BLOCK_S = 0.02; // as the microphone gives them
const QUIET_BLOCKS = 50;
const LATEST_BLOCKS = 40;
const LONGEST_MS = 30_000;

/** @typedef {{ roomDb: number, echoDb: number, lateMs: number }} Echo `echoDb` is against the speech */

/**
 * The speech is played twice, since the browser's canceller needs the first to learn the room.
 * @param {import("./audio-manager.js").AudioHub} audio
 * @param {Int16Array} speech
 * @param {AbortSignal} signal
 * @returns {Promise<Echo>}
 */
export async function measureEcho(audio, speech, signal) {
  const rate = audio.graph.context.sampleRate;
  const played = powers(speech, BLOCK_S * VOICE_RATE);
  /** @type {{ power: number, frame: number }[]} */
  const heard = [];
  /** @type {Speaker | undefined} */
  let speaker;
  /** @type {Microphone | undefined} */
  let microphone;
  let giveUp = 0;
  try {
    await new Promise((resolve, reject) => {
      if (signal.aborted) throw new Error("");
      /** @param {Int16Array} pcm @param {number} frame */
      const onAudio = (pcm, frame) => {
        heard.push({ power: powerOf(pcm), frame });
        if (heard.length === QUIET_BLOCKS) {
          speaker = new Speaker(audio, () => {});
          for (const _ of [1, 2]) speaker.add(speech);
        }
        const sinceS = speaker?.isQuiet ? (frame - speaker.frame) / rate : 0;
        if (sinceS > (LATEST_BLOCKS + 2) * BLOCK_S) resolve(null);
      };
      const onFault = (/** @type {string} */ message) => reject(new Error(message));
      microphone = new Microphone(audio, { onAudio, onFault }, "echo");
      signal.onabort = () => onFault("");
      giveUp = setTimeout(() => onFault("The test did not finish. Try it again."), LONGEST_MS);
    });
  } finally {
    clearTimeout(giveUp);
    microphone?.close();
    speaker?.close();
  }
  const second = (speaker?.frame ?? 0) - (speech.length / VOICE_RATE) * rate;
  const after = heard.filter(({ frame }) => frame > second + (BLOCK_S * rate) / 2);
  const room = mean(heard.slice(QUIET_BLOCKS / 2, QUIET_BLOCKS).map(({ power }) => power));
  return compare(
    played,
    after.map(({ power }) => power),
    room,
  );
}

/** @param {number[]} played @param {number[]} heard @param {number} room @returns {Echo} */
function compare(played, heard, room) {
  const shape = played.map(Math.sqrt);
  const middle = mean(shape);
  const fits = Array.from({ length: LATEST_BLOCKS }, (_, late) =>
    mean(shape.map((level, at) => (level - middle) * Math.sqrt(heard[at + late] ?? 0))),
  );
  const late = fits.indexOf(Math.max(...fits));
  const echo = mean(heard.slice(late, late + played.length)) - room;
  return { roomDb: db(room), echoDb: db(echo / mean(played)), lateMs: 1000 * late * BLOCK_S };
}

/** @param {Int16Array} pcm @param {number} size */
function powers(pcm, size) {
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
