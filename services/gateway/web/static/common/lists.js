// The household's lists, as shown on the kiosk and the owner's page.

import { requestJson } from "./api.js";
import { make } from "./dom.js";

const DEFAULT_LISTS = ["shopping", "to-do"];

/** One list's items, each with a checkbox. */
export class Checklist {
  element = make("ul", "items");
  #sendAction;
  #latestRequest = 0;
  #drawn = "";

  /** @param {SendAction} sendAction */
  constructor(sendAction) {
    this.#sendAction = sendAction;
  }

  /** @param {ItemList[]} lists @param {string} name */
  async show(lists, name) {
    const request = ++this.#latestRequest;
    let list = lists.find((candidate) => candidate.name === name);
    if (list && list.items.length < list.total) {
      const path = `/api/lists?${new URLSearchParams({ name })}`;
      list = (await requestJson("GET", path).catch(() => null))?.lists[0];
      if (!list || request !== this.#latestRequest) return;
    }
    const items = list?.items ?? [];
    const drawn = JSON.stringify(items.map(({ id }) => id));
    // Redraw only on a change, since redrawing loses keyboard focus and a tap in progress.
    if (drawn !== this.#drawn) {
      this.element.replaceChildren();
      for (const item of items) this.element.append(this.#row(item));
    }
    this.#drawn = drawn;
    for (const [index, box] of this.element.querySelectorAll("input").entries()) {
      box.checked = items[index].ticked;
    }
  }

  /** @param {ListItem} item */
  #row({ id, text }) {
    const box = Object.assign(make("input", ""), { type: "checkbox" });
    box.onchange = () => this.#sendAction(box.checked ? "list.tick" : "list.untick", { ids: [id] });
    return make("li", "", make("label", "check", box, make("span", "", text)));
  }
}

/** A list chooser and checklist, with controls to add, clear, undo and export. */
export class ListsPanel {
  #select = make("select", "");
  #items;
  /** @type {ItemList[]} */
  #lists = [];

  /** @param {HTMLElement} root @param {SendAction} sendAction */
  constructor(root, sendAction) {
    this.#items = new Checklist(sendAction);
    this.#select.onchange = () => this.show(this.#lists);
    const field = Object.assign(make("input", ""), { required: true, maxLength: 200 });
    const addRow = make("div", "row", make("label", "", "Something to add", field));
    addRow.append(make("button", "main", "Add"));
    const form = make("form", "", addRow);
    form.onsubmit = (event) => {
      event.preventDefault();
      sendAction("list.add", { list: this.#select.value, items: [field.value] });
      form.reset();
    };
    const [clear, undo] = ["Clear ticked", "Undo"].map((label) => make("button", "", label));
    clear.onclick = () => sendAction("list.clear", { list: this.#select.value, only_ticked: true });
    undo.onclick = () => sendAction("list.undo");
    const exports = Object.entries({ txt: "Text", csv: "CSV" }).map(([extension, label]) =>
      Object.assign(make("a", "button", label), { href: `/api/lists.${extension}`, download: "" }),
    );
    const buttons = make("div", "buttons", clear, undo, ...exports);
    root.append(make("label", "", "List", this.#select), this.#items.element, form, buttons);
  }

  /** @param {ItemList[]} lists */
  show(lists) {
    this.#lists = lists;
    const chosen = this.#select.value || DEFAULT_LISTS[0];
    const names = [...new Set([...DEFAULT_LISTS, ...lists.map(({ name }) => name), chosen])];
    if (`${names}` !== `${[...this.#select.options].map(({ value }) => value)}`) {
      this.#select.replaceChildren(...names.map((name) => new Option(name, name)));
      this.#select.value = chosen;
    }
    return this.#items.show(lists, chosen);
  }
}
