// The captions of the question and the answer.

import { byId, make } from "../../common/dom.js";

const LONG_ANSWER = 110; // characters; a longer answer gets smaller type

/** Shows the question as it is transcribed, and highlights the answer as it is spoken. */
export class Captions {
  #question = byId("heard");
  #answer = byId("answer");
  #text = "";
  /** @type {{ start: number, span: HTMLElement }[]} */
  #words = [];
  #highlighted = 0;

  get isEmpty() {
    return !this.#question.textContent && !this.#text;
  }

  /** @param {string} text */
  showQuestion(text) {
    this.#question.textContent = text;
    this.#question.scrollTop = this.#question.scrollHeight;
  }

  /** @param {string} text @param {number} spokenCharacters */
  showAnswer(text, spokenCharacters) {
    if (text !== this.#text) this.#write(text);
    const before = this.#highlighted;
    while (this.#words[this.#highlighted]?.start < spokenCharacters)
      this.#words[this.#highlighted++].span.className = "said";
    if (this.#highlighted === before) return;
    this.#answer.querySelector(".now")?.classList.remove("now");
    const { span } = this.#words[this.#highlighted - 1];
    span.classList.add("now");
    this.#answer.scrollTop = span.offsetTop + span.offsetHeight / 2 - this.#answer.clientHeight / 2;
  }

  /** Marks every word as spoken, and returns the answer. */
  finish() {
    for (const { span } of this.#words) span.className = "said";
    return this.#text;
  }

  /** @param {string} text */
  #write(text) {
    if (!text.startsWith(this.#text)) {
      [this.#text, this.#words, this.#highlighted] = ["", [], 0];
      this.#answer.replaceChildren();
    }
    const from = this.#text.length;
    for (const word of text.slice(from).matchAll(/\s*\S+\s*/g)) {
      const span = make("span", "", word[0]);
      this.#words.push({ start: from + word.index, span });
      this.#answer.append(span);
    }
    this.#text = text;
    this.#answer.classList.toggle("long", text.length > LONG_ANSWER);
  }
}
