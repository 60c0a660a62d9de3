// The gateway's reply in one turn. Offsets are in samples from its start.

import { VOICE_RATE } from "../../common/pcm.js";
import { Speaker } from "../audio/speaker.js";

const SAMPLES_PER_CHARACTER = VOICE_RATE / 16; // at the usual pace

/** @typedef {{ pieces: Piece[], received: number }} ReplyProgress */

/** Holds a reply's pieces, plays their audio, and tracks how much has been spoken. */
export class Reply {
  /** @type {Speaker | undefined} */
  speaker;
  #audio;
  #onProgress;
  #pieces;

  /**
   * @param {AudioManager} audio
   * @param {() => void} onProgress
   * @param {ReplyProgress} progress what had been played before a reload
   */
  constructor(audio, onProgress, progress = { pieces: [], received: 0 }) {
    this.#audio = audio;
    this.#onProgress = onProgress;
    this.#pieces = progress.pieces;
    this.received = progress.received; // the end of the last complete piece
  }

  get text() {
    return this.#answerPieces.map((piece) => piece.text).join(" ");
  }

  /** The piece that is being played. */
  get currentPiece() {
    return this.#pieces.filter((piece) => piece.offset < this.#played).pop();
  }

  /** How many characters of `text` have been spoken, assuming an even pace in each piece. */
  get spokenCharacters() {
    let characters = 0;
    for (const [index, piece] of this.#pieces.entries()) {
      if (piece.kind === "filler") continue;
      const end = this.#pieces[index + 1]?.offset ?? this.speaker?.received ?? this.received;
      const estimate = piece.offset < this.received ? 1 : piece.text.length * SAMPLES_PER_CHARACTER;
      const fraction = (this.#played - piece.offset) / Math.max(end - piece.offset, estimate);
      characters += (piece.text.length + 1) * Math.min(Math.max(fraction, 0), 1);
    }
    return characters;
  }

  /** A reload loses the audio, so it restarts the current piece. @returns {ReplyProgress} */
  get progress() {
    const received =
      this.#played >= this.received ? this.received : (this.currentPiece?.offset ?? 0);
    return { pieces: this.#pieces.filter((piece) => piece.offset < received), received };
  }

  /** @param {Piece} piece */
  addPiece(piece) {
    this.rewind(piece.offset);
    this.#pieces.push(piece);
  }

  /** @param {Int16Array} pcm */
  addAudio(pcm) {
    this.speaker ??= new Speaker(this.#audio, this.#onProgress, this.received);
    this.speaker.add(pcm);
  }

  /** @param {number} offset */
  rewind(offset) {
    this.received = offset;
    this.speaker?.rewind(offset);
    this.#pieces = this.#pieces.filter((piece) => piece.offset < offset);
  }

  get #answerPieces() {
    return this.#pieces.filter((piece) => piece.kind !== "filler");
  }

  get #played() {
    return this.speaker?.played ?? this.received;
  }
}
