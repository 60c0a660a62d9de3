// Each service's health, and its restart button.

import { byId, make } from "../common/dom.js";
import { report } from "../common/forms.js";
import { showRows, when } from "../common/rows.js";
import { asOwner } from "./sign-in.js";

/**
 * @typedef {object} Service
 * @property {string} state
 * @property {number} restarts
 * @property {string | null} device
 * @property {string | null} model
 * @property {string | null} error
 * @property {string | null} error_time
 */

export async function refreshServices() {
  /** @type {{ services: Record<string, Service>, warnings: string[] }} */
  const { services, warnings } = await asOwner("GET", "services");
  const rows = Object.entries(services).map(([name, service]) => ({
    id: name,
    name,
    notes: notesOn(service),
    look: service.state === "ready" ? "good" : service.state,
    act: () => report(byId("services-outcome"), () => restart(name)),
  }));
  showRows(byId("services"), "Restart", rows);
  byId("warnings").replaceChildren(...warnings.map((warning) => make("li", "", warning)));
}

/** @param {Service} service */
function notesOn({ state, restarts, device, model, error, error_time }) {
  const restarted = restarts && `${restarts} ${restarts === 1 ? "restart" : "restarts"}`;
  const facts = [state, device, model, restarted].filter(Boolean).join(" · ");
  return [facts, error ? `${error_time ? `${when(error_time)}: ` : ""}${error}` : ""];
}

/** @param {string} name */
async function restart(name) {
  await asOwner("POST", `services/${encodeURIComponent(name)}/restart`);
  return `${name} was told to restart.`;
}
