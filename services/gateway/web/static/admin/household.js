// The household and persona forms. Both hold the assistant's name, so each updates the other.

import { byId } from "../common/dom.js";
import { fillForm, onSubmit, readForm } from "../common/forms.js";
import { ownerRequest } from "./sign-in.js";

const SAVED = "Saved. It applies from the next question.";

/** A form that tracks its changed fields, so that saving does not undo edits made elsewhere. */
class SettingsForm {
  /** @type {Record<string, unknown>} */
  #saved = {};

  /** @param {string} id */
  constructor(id) {
    this.form = byId(id, HTMLFormElement);
  }

  get changes() {
    const typed = Object.entries(readForm(this.form));
    return Object.fromEntries(typed.filter(([key, value]) => value !== this.#saved[key]));
  }

  /** @param {Record<string, unknown>} saved */
  fill(saved) {
    fillForm(this.form, saved);
    this.#saved = readForm(this.form);
  }

  /** Like `fill`, but keeps unsaved edits. @param {Record<string, unknown>} saved */
  update(saved) {
    const { changes } = this;
    this.fill(saved);
    fillForm(this.form, changes);
  }
}

const household = new SettingsForm("household");
const persona = new SettingsForm("persona");

/** Returns whether the first-run set-up has been done. */
export async function loadHousehold() {
  const { settings, zones, remote_llm } = await ownerRequest("GET", "household");
  byId("zones").replaceChildren(...zones.map((/** @type {string} */ zone) => new Option(zone)));
  byId("remote-llm").hidden = !remote_llm;
  household.fill(settings);
  fillForm(household.form, {
    zone: settings.zone || new Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  persona.fill(await ownerRequest("GET", "persona"));
  return Boolean(settings.zone);
}

/** @param {() => void} onSaved */
export function bindHousehold(onSaved) {
  onSubmit(household.form, async () => {
    household.fill((await ownerRequest("PATCH", "household", household.changes)).settings);
    persona.update(await ownerRequest("GET", "persona"));
    onSaved();
    return SAVED;
  });
  onSubmit(persona.form, async () => {
    persona.fill(await ownerRequest("PUT", "persona", readForm(persona.form)));
    household.update((await ownerRequest("GET", "household")).settings);
    return SAVED;
  });
}
