// The pieces of one answer, their sound, and how far through their words it has got.

import { VOICE_RATE } from "../../common/pcm.js";
import { Speaker } from "../audio/speaker.js";

const SAMPLES_PER_CHARACTER = VOICE_RATE / 16; // at the usual pace

/** @typedef {{ pieces: Piece[], received: number }} Place */

export class Reply {
  /** @type {Speaker | undefined} */
  speaker;
  #audio;
  #onSound;
  #pieces;

  /**
   * @param {import("../audio/audio-manager.js").AudioHub} audio
   * @param {() => void} onSound
   * @param {Place} place what was heard before a reload
   */
  constructor(audio, onSound, place = { pieces: [], received: 0 }) {
    this.#audio = audio;
    this.#onSound = onSound;
    this.#pieces = place.pieces;
    this.received = place.received; // the end of the last whole piece
  }

  get text() {
    return this.#answer.map((piece) => piece.text).join(" ");
  }

  /** The piece that is being played. */
  get sounding() {
    return this.#pieces.filter((piece) => piece.offset < this.#played).pop();
  }

  /** How many characters of `text` have been said, taking each piece's to be evenly spaced. */
  get said() {
    let characters = 0;
    for (const [index, piece] of this.#pieces.entries()) {
      if (piece.kind === "filler") continue;
      const end = this.#pieces[index + 1]?.offset ?? this.speaker?.received ?? this.received;
      const guess = piece.offset < this.received ? 1 : piece.text.length * SAMPLES_PER_CHARACTER;
      const part = (this.#played - piece.offset) / Math.max(end - piece.offset, guess);
      characters += (piece.text.length + 1) * Math.min(Math.max(part, 0), 1);
    }
    return characters;
  }

  /** A new page has none of the sound, so it starts the present piece again. @returns {Place} */
  get place() {
    const received = this.#played >= this.received ? this.received : (this.sounding?.offset ?? 0);
    return { pieces: this.#pieces.filter((piece) => piece.offset < received), received };
  }

  /** @param {Piece} piece */
  addPiece(piece) {
    this.rewind(piece.offset);
    this.#pieces.push(piece);
  }

  /** @param {Int16Array} pcm */
  addAudio(pcm) {
    this.speaker ??= new Speaker(this.#audio, this.#onSound, this.received);
    this.speaker.add(pcm);
  }

  /** @param {number} offset */
  rewind(offset) {
    this.received = offset;
    this.speaker?.rewind(offset);
    this.#pieces = this.#pieces.filter((piece) => piece.offset < offset);
  }

  get #answer() {
    return this.#pieces.filter((piece) => piece.kind !== "filler");
  }

  get #played() {
    return this.speaker?.played ?? this.received;
  }
}
