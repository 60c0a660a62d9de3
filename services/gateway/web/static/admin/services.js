// The Services section: each service's health, and its restart button.

import { byId, make } from "../common/dom.js";
import { showOutcome } from "../common/forms.js";
import { formatDateTime, showRows } from "../common/rows.js";
import { ownerRequest } from "./sign-in.js";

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
  const { services, warnings } = await ownerRequest("GET", "services");
  const rows = Object.entries(services).map(([name, service]) => ({
    id: name,
    name,
    notes: describe(service),
    className: service.state === "ready" ? "good" : service.state,
    onClick: () => showOutcome(byId("services-outcome"), () => restart(name)),
  }));
  showRows(byId("services"), "Restart", rows);
  byId("warnings").replaceChildren(...warnings.map((warning) => make("li", "", warning)));
}

/** @param {Service} service */
function describe({ state, restarts, device, model, error, error_time }) {
  const restarted = restarts && `${restarts} ${restarts === 1 ? "restart" : "restarts"}`;
  const facts = [state, device, model, restarted].filter(Boolean).join(" · ");
  return [facts, error ? `${error_time ? `${formatDateTime(error_time)}: ` : ""}${error}` : ""];
}

/** @param {string} name */
async function restart(name) {
  await ownerRequest("POST", `services/${encodeURIComponent(name)}/restart`);
  return `${name} was told to restart.`;
}
