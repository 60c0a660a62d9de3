// The entry point of the owner's page: chooses the screen, and polls to keep it up to date.

import { requestJson } from "../common/api.js";
import { byId } from "../common/dom.js";
import { showOutcome } from "../common/forms.js";
import { refreshAnswerTimes } from "./answer-times.js";
import { refreshDevices } from "./devices.js";
import { bindHousehold, loadHousehold } from "./household.js";
import { refreshSavedItems } from "./saved-items.js";
import { refreshServices } from "./services.js";
import { bindSignIn, showScreen } from "./sign-in.js";
import { loadVoices } from "./voice.js";

const REFRESH_MS = 3000;

let isLoaded = false; // forms load once, so that edits survive signing in again

async function chooseScreen() {
  const session = await requestJson("GET", "/admin/api/session");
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
  await Promise.all([
    refreshSavedItems(),
    refreshDevices(),
    refreshServices(),
    refreshAnswerTimes(),
  ]);
}

/** @param {() => Promise<void>} work */
function showErrorsOf(work) {
  return showOutcome(byId("trouble"), work, byId("trouble").textContent ?? "");
}

async function poll() {
  const { screen } = document.body.dataset;
  if (!screen || (screen === "home" && !document.hidden))
    await showErrorsOf(isLoaded ? refresh : chooseScreen);
  setTimeout(poll, REFRESH_MS);
}

bindSignIn(() => showErrorsOf(chooseScreen));
bindHousehold(() => showScreen("home"));
poll();
