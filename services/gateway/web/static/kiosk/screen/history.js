// The "Recent conversation" dialog.

import { byId, make } from "../../common/dom.js";

const MAX_EXCHANGES = 20;

/** Lists the latest questions and answers, newest first. */
export class HistoryList {
  #list = byId("exchanges");

  /** @param {Exchange[]} exchanges */
  replace(exchanges) {
    this.#list.replaceChildren();
    for (const exchange of exchanges) this.add(exchange);
  }

  /** @param {Exchange} exchange */
  add({ question, answer }) {
    this.#list.prepend(make("li", "", make("p", "question", question), make("p", "reply", answer)));
    this.#list.children[MAX_EXCHANGES]?.remove();
  }
}
