// The question as it is heard, and the answer with its words lit as they are said.

import { byId, make } from "../../common/dom.js";

const LONG = 110; // characters, past which the type is smaller

export class Captions {
  #heard = byId("heard");
  #answer = byId("answer");
  #text = "";
  /** @type {{ start: number, span: HTMLElement }[]} */
  #words = [];
  #lit = 0;

  get isEmpty() {
    return !this.#heard.textContent && !this.#text;
  }

  /** @param {string} text */
  heard(text) {
    this.#heard.textContent = text;
    this.#heard.scrollTop = this.#heard.scrollHeight;
  }

  /** @param {string} text @param {number} said how many of its characters */
  answer(text, said) {
    if (text !== this.#text) this.#write(text);
    const before = this.#lit;
    while (this.#words[this.#lit]?.start < said) this.#words[this.#lit++].span.className = "said";
    if (this.#lit === before) return;
    this.#answer.querySelector(".now")?.classList.remove("now");
    const { span } = this.#words[this.#lit - 1];
    span.classList.add("now");
    this.#answer.scrollTop = span.offsetTop + span.offsetHeight / 2 - this.#answer.clientHeight / 2;
  }

  /** Ends the lighting, and returns the answer. */
  settle() {
    for (const { span } of this.#words) span.className = "said";
    return this.#text;
  }

  /** @param {string} text */
  #write(text) {
    if (!text.startsWith(this.#text)) {
      [this.#text, this.#words, this.#lit] = ["", [], 0];
      this.#answer.replaceChildren();
    }
    const from = this.#text.length;
    for (const word of text.slice(from).matchAll(/\s*\S+\s*/g)) {
      const span = make("span", "", word[0]);
      this.#words.push({ start: from + word.index, span });
      this.#answer.append(span);
    }
    this.#text = text;
    this.#answer.classList.toggle("long", text.length > LONG);
  }
}
