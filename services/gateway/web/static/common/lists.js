// The lists, for the kiosk and the owner's page alike.

import { call } from "./api.js";
import { make } from "./dom.js";

const USUAL = ["shopping", "to-do"];

/** @typedef {(action: string, args?: object) => void} Act */

/** One list's items, each with a box to tick. */
export class ListItems {
  element = make("ul", "items");
  #act;
  #asked = 0;
  #seen = "";

  /** @param {Act} act */
  constructor(act) {
    this.#act = act;
  }

  /** @param {ItemList[]} lists @param {string} name */
  async show(lists, name) {
    const asked = ++this.#asked;
    let list = lists.find((one) => one.name === name);
    if (list && list.items.length < list.total) {
      const path = `/api/lists?${new URLSearchParams({ name })}`;
      list = (await call("GET", path).catch(() => null))?.lists[0];
      if (!list || asked !== this.#asked) return;
    }
    const items = list?.items ?? [];
    const seen = JSON.stringify(items.map(({ id }) => id));
    // Drawing it again would drop a tap that is under way, and a keyboard's focus.
    if (seen !== this.#seen) {
      this.element.replaceChildren();
      for (const item of items) this.element.append(this.#row(item));
    }
    this.#seen = seen;
    for (const [at, box] of this.element.querySelectorAll("input").entries()) {
      box.checked = items[at].ticked;
    }
  }

  /** @param {Item} item */
  #row({ id, text }) {
    const box = Object.assign(make("input", ""), { type: "checkbox" });
    box.onchange = () => this.#act(box.checked ? "list.tick" : "list.untick", { ids: [id] });
    return make("li", "", make("label", "check", box, make("span", "", text)));
  }
}

/** Any of the lists, and the ways to change it. */
export class ListsPanel {
  #choice = make("select", "");
  #items;
  /** @type {ItemList[]} */
  #lists = [];

  /** @param {HTMLElement} root @param {Act} act */
  constructor(root, act) {
    this.#items = new ListItems(act);
    this.#choice.onchange = () => this.show(this.#lists);
    const field = Object.assign(make("input", ""), { required: true, maxLength: 200 });
    const adding = make("div", "row", make("label", "", "Something to add", field));
    adding.append(make("button", "main", "Add"));
    const form = make("form", "", adding);
    form.onsubmit = (event) => {
      event.preventDefault();
      act("list.add", { list: this.#choice.value, items: [field.value] });
      form.reset();
    };
    const [clear, undo] = ["Clear ticked", "Undo"].map((label) => make("button", "", label));
    clear.onclick = () => act("list.clear", { list: this.#choice.value, only_ticked: true });
    undo.onclick = () => act("list.undo");
    const exports = Object.entries({ txt: "Text", csv: "CSV" }).map(([ending, label]) =>
      Object.assign(make("a", "button", label), { href: `/api/lists.${ending}`, download: "" }),
    );
    const buttons = make("div", "buttons", clear, undo, ...exports);
    root.append(make("label", "", "List", this.#choice), this.#items.element, form, buttons);
  }

  /** @param {ItemList[]} lists */
  show(lists) {
    this.#lists = lists;
    const chosen = this.#choice.value || USUAL[0];
    const names = [...new Set([...USUAL, ...lists.map(({ name }) => name), chosen])];
    if (`${names}` !== `${[...this.#choice.options].map(({ value }) => value)}`) {
      this.#choice.replaceChildren(...names.map((name) => new Option(name, name)));
      this.#choice.value = chosen;
    }
    return this.#items.show(lists, chosen);
  }
}
