// The Voice section: previews and chooses the household's voice.

import { requestJson } from "../common/api.js";
import { byId } from "../common/dom.js";
import { onSubmit, showOutcome } from "../common/forms.js";
import { PREPARING_VOICE, playSample, voiceLabel } from "../common/voices.js";
import { ownerRequest } from "./sign-in.js";

const list = byId("voices", HTMLSelectElement);

export async function loadVoices() {
  /** @type {{ voices: string[], household: string }} */
  const { voices, household } = await requestJson("GET", "/api/voices");
  list.replaceChildren(...voices.map((name) => new Option(voiceLabel(name), name)));
  list.value = household;
}

/** @type {AudioContext | undefined} created during a tap, or the browser would block it */
let context;

byId("hear-voice").addEventListener("click", () => {
  context ??= new AudioContext();
  const { destination } = context;
  context.resume();
  showOutcome(byId("voice-outcome"), () => playSample(list.value, destination), PREPARING_VOICE);
});

async function choose() {
  const { household } = await ownerRequest("PUT", "voice", { voice: list.value });
  return `The household's voice is now: ${voiceLabel(household)}.`;
}

onSubmit(byId("voice", HTMLFormElement), choose, PREPARING_VOICE);
