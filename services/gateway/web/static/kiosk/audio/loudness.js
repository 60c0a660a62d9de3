// Measures how loud audio is.

import { FULL_SCALE } from "../../common/pcm.js";

const MIN_NOISE_FLOOR = 30; // about -60 dBFS
const FLOOR_RISE_PER_S = 1.4; // 3 dB: fast enough to track a fan, too slow to track a word
const SPEECH_ABOVE_FLOOR = 3; // about 10 dB
const [SILENT_DB, LOUD_DB] = [-48, -12];

/** @param {Int16Array | Float32Array} samples */
function rms(samples) {
  let sum = 0;
  for (const sample of samples) sum += sample ** 2;
  return Math.sqrt(sum / (samples.length || 1));
}

/** Relative to full scale. @param {Int16Array | Float32Array} samples */
export function powerOf(samples) {
  return (rms(samples) / (samples instanceof Int16Array ? FULL_SCALE : 1)) ** 2;
}

/** From 0 to 1, as a meter shows it. @param {Int16Array | Float32Array} samples */
export function levelOf(samples) {
  const db = 10 * Math.log10(powerOf(samples));
  return Math.min(Math.max((db - SILENT_DB) / (LOUD_DB - SILENT_DB), 0), 1);
}

/** Detects speech by its level above the noise, for when the gateway is unreachable. */
export class SpeechDetector {
  #rate;
  #noiseFloor = 3 * MIN_NOISE_FLOOR;

  /** @param {number} rate */
  constructor(rate) {
    this.#rate = rate;
  }

  /** @param {Int16Array} pcm */
  isSpeech(pcm) {
    const level = rms(pcm);
    const risen = this.#noiseFloor * FLOOR_RISE_PER_S ** (pcm.length / this.#rate);
    this.#noiseFloor = Math.max(Math.min(level, risen), MIN_NOISE_FLOOR);
    return level >= SPEECH_ABOVE_FLOOR * this.#noiseFloor;
  }
}
