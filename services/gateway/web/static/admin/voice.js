// The household's voice.

import { call } from "../common/api.js";
import { byId } from "../common/dom.js";
import { onSubmit, report } from "../common/forms.js";
import { PREPARING, playSample, voiceLabel } from "../common/voices.js";
import { asOwner } from "./sign-in.js";

const list = byId("voices", HTMLSelectElement);

export async function loadVoices() {
  /** @type {{ voices: string[], household: string }} */
  const { voices, household } = await call("GET", "/api/voices");
  list.replaceChildren(...voices.map((name) => new Option(voiceLabel(name), name)));
  list.value = household;
}

/** @type {AudioContext | undefined} made inside a tap, or it would be silent */
let context;

byId("hear-voice").addEventListener("click", () => {
  context ??= new AudioContext();
  const { destination } = context;
  context.resume();
  report(byId("voice-outcome"), () => playSample(list.value, destination), PREPARING);
});

async function choose() {
  const { household } = await asOwner("PUT", "voice", { voice: list.value });
  return `The household's voice is now: ${voiceLabel(household)}.`;
}

onSubmit(byId("voice", HTMLFormElement), choose, PREPARING);
