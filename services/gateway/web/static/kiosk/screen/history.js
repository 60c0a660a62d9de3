// The recent conversation.

import { byId, make } from "../../common/dom.js";

const MAX_EXCHANGES = 20;

export class HistoryList {
  #list = byId("exchanges");

  /** @param {Exchange[]} exchanges */
  replace(exchanges) {
    this.#list.replaceChildren();
    for (const exchange of exchanges) this.add(exchange);
  }

  /** The newest is at the top. @param {Exchange} exchange */
  add({ question, answer }) {
    this.#list.prepend(make("li", "", make("p", "question", question), make("p", "reply", answer)));
    this.#list.children[MAX_EXCHANGES]?.remove();
  }
}
