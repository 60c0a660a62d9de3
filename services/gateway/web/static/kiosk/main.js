import { byId } from "../common/dom.js";
import { AudioHub } from "./audio/audio.js";
import { joinControls } from "./controls.js";
import { Clock } from "./screen/clock.js";
import { pair, renewCookie } from "./screen/pairing.js";
import { SettingsPanel } from "./screen/settings.js";
import { setTheme } from "./screen/theme.js";
import { View } from "./screen/view.js";
import { Conversation } from "./talk/conversation.js";
import { keepScreenOn, reloadIfOld } from "./upkeep.js";

const audio = new AudioHub();
const view = new View(audio);
const clock = new Clock();
const panel = new SettingsPanel(audio);
const conversation = new Conversation(audio, view, { onSettings, pair });

/** @param {Settings} settings */
function onSettings(settings) {
  for (const part of [audio, clock, panel]) part.configure(settings);
  setTheme(settings.theme);
  byId("assistant").textContent = document.title = settings.assistant;
  byId("timings").hidden = !settings.timings;
  renewCookie();
  reloadIfOld(settings.build, () => conversation.isSettled && view.isAtRest);
}

joinControls(conversation, panel, audio);
keepScreenOn();
