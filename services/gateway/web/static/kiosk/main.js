// The kiosk's entry point: creates its parts and connects them.

import { byId } from "../common/dom.js";
import { AudioManager } from "./audio/audio-manager.js";
import { reloadIfOld } from "./auto-reload.js";
import { bindControls } from "./controls.js";
import { Conversation } from "./conversation/conversation.js";
import { Clock } from "./screen/clock.js";
import { pair, renewCookie } from "./screen/pairing.js";
import { SettingsPanel } from "./screen/settings.js";
import { setTheme } from "./screen/theme.js";
import { View } from "./screen/view.js";
import { keepScreenOn } from "./wake-lock.js";

const audio = new AudioManager();
const view = new View(audio);
const clock = new Clock();
const settingsPanel = new SettingsPanel(audio);
const conversation = new Conversation(audio, view, { onSettings, pair });

/** @param {Settings} settings */
function onSettings(settings) {
  for (const part of [audio, clock, settingsPanel]) part.configure(settings);
  setTheme(settings.theme);
  byId("assistant").textContent = document.title = settings.assistant;
  byId("timings").hidden = !settings.timings;
  renewCookie();
  reloadIfOld(settings.build, () => conversation.isIdle && view.isIdle);
}

bindControls(conversation, settingsPanel, audio);
keepScreenOn();
