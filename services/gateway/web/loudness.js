// Whether someone is speaking, for when no gateway is there to tell.

const QUIETEST_FLOOR = 30; // about -60 dBFS
const FLOOR_RISE_PER_S = 1.4; // 3 dB: it follows a fan, but not a word
const SPEECH_ABOVE_FLOOR = 3; // about 10 dB

export class Loudness {
  #rate;
  #floor = 3 * QUIETEST_FLOOR;

  constructor(rate) {
    this.#rate = rate;
  }

  isSpeech(pcm) {
    const level = Math.sqrt(pcm.reduce((sum, sample) => sum + sample ** 2, 0) / (pcm.length || 1));
    const risen = this.#floor * FLOOR_RISE_PER_S ** (pcm.length / this.#rate);
    this.#floor = Math.max(Math.min(level, risen), QUIETEST_FLOOR);
    return level >= SPEECH_ABOVE_FLOOR * this.#floor;
  }
}
