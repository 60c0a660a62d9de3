// The owner's page: which screen is shown, and keeping it up to date.

import { call } from "../common/api.js";
import { byId } from "../common/dom.js";
import { report } from "../common/forms.js";
import { refreshTimes } from "./answer-times.js";
import { refreshDevices } from "./devices.js";
import { joinHousehold, loadHousehold } from "./household.js";
import { refreshKept } from "./saved-items.js";
import { refreshServices } from "./services.js";
import { joinSignIn, showScreen } from "./sign-in.js";
import { loadVoices } from "./voice.js";

const REFRESH_MS = 3000;

let isLoaded = false; // only once, so that what was typed outlasts a session that has run out

async function enter() {
  const session = await call("GET", "/admin/api/session");
  if (!session.has_password) return showScreen("new-password");
  if (!session.signed_in) return showScreen("sign-in");
  showScreen("home");
  await Promise.all([refresh(), isLoaded || load()]);
}

async function load() {
  const [isSetUp] = await Promise.all([loadHousehold(), loadVoices()]);
  isLoaded = true;
  if (!isSetUp) showScreen("first-run");
}

async function refresh() {
  await Promise.all([refreshKept(), refreshDevices(), refreshServices(), refreshTimes()]);
}

/** @param {() => Promise<void>} work */
function attempt(work) {
  return report(byId("trouble"), work, byId("trouble").textContent ?? "");
}

async function keepFresh() {
  const { screen } = document.body.dataset;
  if (!screen || (screen === "home" && !document.hidden)) await attempt(isLoaded ? refresh : enter);
  setTimeout(keepFresh, REFRESH_MS);
}

joinSignIn(() => attempt(enter));
joinHousehold(() => showScreen("home"));
keepFresh();
