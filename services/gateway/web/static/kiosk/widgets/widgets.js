// The widgets, which stay on screen between turns: scheduled items, lists, music and steps.

import { byId } from "../../common/dom.js";
import { Checklist, ListsPanel } from "../../common/lists.js";
import { showScheduledItems } from "../../common/scheduled-items.js";
import { CardActionQueue } from "./card-actions.js";
import { Music } from "./music.js";
import { Schedule } from "./schedule.js";
import { showSteps } from "./steps.js";

const NOTICE_MS = 8000;
const CANNOT_RING = "Tap the screen once, so that timers and alarms can ring here.";

/** Updates each widget from `sync` frames, and sends its card actions. */
export class Widgets {
  schedule;
  #music;
  #audio;
  #view;
  #cardActions;
  #listsPanel;
  /** @type {ItemList[]} */
  #lists = [];
  /** @type {{ checklist: Checklist, name: string } | undefined} */
  #listCard;
  #noticeTimer = 0;
  /** @type {SendAction} */
  #sendAction = (action, args = {}) => this.#cardActions.add(action, args);

  /** @param {AudioManager} audio @param {View} view @param {Connection} connection */
  constructor(audio, view, connection) {
    this.#audio = audio;
    this.#view = view;
    this.#cardActions = new CardActionQueue(connection);
    this.#music = new Music(audio, this.#sendAction, connection);
    this.schedule = new Schedule(audio, this.#sendAction, () => this.#updateLayout());
    this.#listsPanel = new ListsPanel(byId("lists"), this.#sendAction);
    audio.addEventListener("change", () => this.#warnIfSilent());
    view.drawList = (name) => {
      this.#listCard = { checklist: new Checklist(this.#sendAction), name };
      this.#listCard.checklist.show(this.#lists, name);
      return this.#listCard.checklist.element;
    };
  }

  /** Whether a reload would stop the music, or leave a timer unable to ring until a tap. */
  get isBusy() {
    return this.#music.isPlaying || byId("deadlines").hasChildNodes();
  }

  openListsDialog() {
    byId("kept-outcome").textContent = "";
    byId("kept", HTMLDialogElement).showModal();
    this.#showLists();
  }

  stopMusic() {
    this.#music.stop();
    this.#updateLayout();
  }

  onReady() {
    this.#cardActions.sendAll();
  }

  /** @param {SyncFrame} sync */
  onSync(sync) {
    this.#lists = sync.lists ?? this.#lists;
    this.schedule.update(sync);
    this.#music.update(sync.media);
    showSteps(sync.steps, this.#sendAction);
    this.#showLists();
    this.#updateLayout();
  }

  /** @param {ActedFrame} acted */
  onActed(acted) {
    this.#cardActions.onActed(acted);
    const line = byId("kept-outcome");
    line.textContent = acted.text;
    line.classList.toggle("failed", !acted.ok);
    this.#view.notices.set("cardAction", acted.ok ? "" : acted.text);
    clearTimeout(this.#noticeTimer);
    if (acted.ok) return;
    this.#noticeTimer = setTimeout(() => this.#view.notices.set("cardAction", ""), NOTICE_MS);
    this.#showLists(); // reverts a checkbox whose action failed
  }

  /** Removes the household's data, when the device is signed out. */
  clear() {
    this.#lists = [];
    this.#cardActions.clear();
    this.#music.update(null);
    showSteps(null, this.#sendAction);
    this.schedule.clear();
    this.#showLists();
  }

  #showLists() {
    const card = this.#listCard;
    if (card?.checklist.element.isConnected) card.checklist.show(this.#lists, card.name);
    if (!byId("kept", HTMLDialogElement).open) return;
    this.#listsPanel.show(this.#lists);
    const alarmsAndReminders = this.schedule.items.filter(({ kind }) => kind !== "timer");
    showScheduledItems(byId("later"), alarmsAndReminders, this.#sendAction);
  }

  #updateLayout() {
    const hasWidgets = [...byId("shelf").children].some((part) => part.hasChildNodes());
    this.#view.showWidgets(hasWidgets, this.schedule.ringing.length > 0, this.#music.isPlaying);
    this.#warnIfSilent();
  }

  #warnIfSilent() {
    const isNeeded = !this.#audio.hasRun && this.schedule.items.some(({ here }) => here);
    this.#view.notices.set("ring", isNeeded ? CANNOT_RING : "");
  }
}
