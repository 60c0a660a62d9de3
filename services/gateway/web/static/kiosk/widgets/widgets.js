// What is on the screen besides the conversation: deadlines, lists, music and steps.

import { byId } from "../../common/dom.js";
import { ListItems, ListsPanel } from "../../common/lists.js";
import { showDeadlineRows } from "../../common/scheduled-items.js";
import { Touches } from "./card-actions.js";
import { Music } from "./music.js";
import { Deadlines } from "./schedule.js";
import { showSteps } from "./steps.js";

const NOTICE_MS = 8000;
const CANNOT_RING = "Tap the screen once, so that timers and alarms can ring here.";

export class House {
  deadlines;
  music;
  #audio;
  #view;
  #touches;
  #panel;
  /** @type {ItemList[]} */
  #lists = [];
  /** @type {{ items: ListItems, name: string } | undefined} */
  #card;
  #notice = 0;
  /** @type {import("../../common/lists.js").Act} */
  #act = (action, args = {}) => this.#touches.add(action, args);

  /**
   * @param {import("../audio/audio-manager.js").AudioHub} audio
   * @param {import("../screen/view.js").View} view
   * @param {{ send: (frame: object) => void, session: () => string | null }} link
   */
  constructor(audio, view, link) {
    this.#audio = audio;
    this.#view = view;
    this.#touches = new Touches(link.send);
    this.music = new Music(audio, this.#act, link.session);
    this.deadlines = new Deadlines(audio, this.#act, () => this.#lay());
    this.#panel = new ListsPanel(byId("lists"), this.#act);
    audio.addEventListener("change", () => this.#warnIfSilent());
    view.drawList = (name) => {
      this.#card = { items: new ListItems(this.#act), name };
      this.#card.items.show(this.#lists, name);
      return this.#card.items.element;
    };
  }

  /** Whether a reload would cut something short, or leave a timer with its sound blocked. */
  get isBusy() {
    return this.music.isPlaying || byId("deadlines").hasChildNodes();
  }

  open() {
    byId("kept-outcome").textContent = "";
    byId("kept", HTMLDialogElement).showModal();
    this.#showKept();
  }

  stopMusic() {
    this.music.stop();
    this.#lay();
  }

  onReady() {
    this.#touches.sendAll();
  }

  /** @param {Sync} sync */
  onSync(sync) {
    this.#lists = sync.lists ?? this.#lists;
    this.deadlines.update(sync);
    this.music.update(sync.media);
    showSteps(sync.steps, this.#act);
    this.#showKept();
    this.#lay();
  }

  /** @param {Acted} acted */
  onActed(acted) {
    this.#touches.settle(acted);
    const line = byId("kept-outcome");
    line.textContent = acted.text;
    line.classList.toggle("failed", !acted.ok);
    this.#view.notice("touch", acted.ok ? "" : acted.text);
    clearTimeout(this.#notice);
    if (acted.ok) return;
    this.#notice = setTimeout(() => this.#view.notice("touch", ""), NOTICE_MS);
    this.#showKept(); // takes back the tick
  }

  /** For a device that has been signed out. */
  clear() {
    this.#lists = [];
    this.#touches.clear();
    this.music.update(null);
    showSteps(null, this.#act);
    this.deadlines.clear();
    this.#showKept();
  }

  #showKept() {
    if (this.#card?.items.element.isConnected) this.#card.items.show(this.#lists, this.#card.name);
    if (!byId("kept", HTMLDialogElement).open) return;
    this.#panel.show(this.#lists);
    const later = this.deadlines.all.filter(({ kind }) => kind !== "timer");
    showDeadlineRows(byId("later"), later, this.#act);
  }

  #lay() {
    const isFilled = [...byId("shelf").children].some((part) => part.hasChildNodes());
    this.#view.shelf(isFilled, this.deadlines.ringing.length > 0, this.music.isPlaying);
    this.#warnIfSilent();
  }

  #warnIfSilent() {
    const isNeeded = !this.#audio.hasRun && this.deadlines.all.some(({ here }) => here);
    this.#view.notice("ring", isNeeded ? CANNOT_RING : "");
  }
}
