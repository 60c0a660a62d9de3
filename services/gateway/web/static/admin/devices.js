// The Devices section: lists, approves and removes devices.

import { byId } from "../common/dom.js";
import { onSubmit, readForm, showOutcome } from "../common/forms.js";
import { formatDateTime, showRows } from "../common/rows.js";
import { ownerRequest } from "./sign-in.js";

/** @typedef {{ id: number, name: string, last_used: number, connected: boolean }} Device */

const NOT_ON_NETWORK = "The box is not listening on the house's network. Check gateway.host.";

export async function refreshDevices() {
  /** @type {{ devices: Device[], doorway: { tablet_urls: string[], problems: string[] } }} */
  const { devices, doorway } = await ownerRequest("GET", "devices");
  const rows = devices.map((device) => ({
    id: device.id,
    name: device.name,
    notes: [
      device.connected ? "Connected" : `Last used ${formatDateTime(1000 * device.last_used)}`,
    ],
    className: device.connected ? "good" : "",
    onClick: () => showOutcome(byId("devices-outcome"), () => revoke(device)),
  }));
  showRows(byId("devices"), "Remove", rows);
  showSetupSteps(doorway.tablet_urls[0], doorway.problems);
}

/** @param {string | undefined} url @param {string[]} problems */
function showSetupSteps(url, problems) {
  const steps = url
    ? `On the new device, scan this or open ${url}, and follow the steps until it shows six digits.`
    : problems.join(" ") || NOT_ON_NETWORK;
  if (byId("way-in-steps").textContent === steps) return;
  byId("way-in-steps").textContent = steps;
  byId("qr").hidden = !url;
  if (url) byId("qr", HTMLImageElement).src = `/admin/api/qr.svg?${Date.now()}`;
}

/** @param {Device} device */
async function revoke({ id, name }) {
  if (!confirm(`Remove ${name}? It will have to be paired again.`)) return;
  await ownerRequest("DELETE", `devices/${id}`);
  await refreshDevices();
  return `${name} is signed out.`;
}

const form = byId("approve", HTMLFormElement);
onSubmit(form, async () => {
  const { name } = await ownerRequest("POST", "devices", readForm(form));
  form.reset();
  await refreshDevices();
  return `${name} is in.`;
});
