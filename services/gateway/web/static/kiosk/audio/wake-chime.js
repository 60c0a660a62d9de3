// Two soft notes, for when the wake word has been heard.

const NOTES = [660, 990]; // Hz
const NOTE_S = 0.07;
const LEVEL = 0.2;

/** @param {import("./graph.js").Graph} graph */
export function chime({ context, volume }) {
  for (const [place, frequency] of NOTES.entries()) {
    const at = context.currentTime + place * NOTE_S;
    const [tone, gain] = [new OscillatorNode(context, { frequency }), new GainNode(context)];
    gain.gain.setValueAtTime(LEVEL, at).setTargetAtTime(0, at, NOTE_S / 2);
    tone.connect(gain).connect(volume);
    tone.onended = () => gain.disconnect();
    tone.start(at);
    tone.stop(at + 4 * NOTE_S);
  }
}
