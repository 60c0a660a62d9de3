// The household's settings and the persona. The assistant's name is in both.

import { byId } from "../common/dom.js";
import { fillForm, onSubmit, readForm } from "../common/forms.js";
import { asOwner } from "./sign-in.js";

const SAVED = "Saved. It applies from the next question.";

/** A form that sends only what was changed in it, so that it undoes no edit made elsewhere. */
class Draft {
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

  /** Keeps what is being typed. @param {Record<string, unknown>} saved */
  update(saved) {
    const { changes } = this;
    this.fill(saved);
    fillForm(this.form, changes);
  }
}

const household = new Draft("household");
const persona = new Draft("persona");

/** Returns whether the first-run set-up has been done. */
export async function loadHousehold() {
  const { settings, zones, remote_llm } = await asOwner("GET", "household");
  byId("zones").replaceChildren(...zones.map((/** @type {string} */ zone) => new Option(zone)));
  byId("remote-llm").hidden = !remote_llm;
  household.fill(settings);
  fillForm(household.form, {
    zone: settings.zone || new Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  persona.fill(await asOwner("GET", "persona"));
  return Boolean(settings.zone);
}

/** @param {() => void} onSaved */
export function joinHousehold(onSaved) {
  onSubmit(household.form, async () => {
    household.fill((await asOwner("PATCH", "household", household.changes)).settings);
    persona.update(await asOwner("GET", "persona"));
    onSaved();
    return SAVED;
  });
  onSubmit(persona.form, async () => {
    persona.fill(await asOwner("PUT", "persona", readForm(persona.form)));
    household.update((await asOwner("GET", "household")).settings);
    return SAVED;
  });
}
