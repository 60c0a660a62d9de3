// Plays two soft notes when the wake word has been heard.

const NOTES = [660, 990]; // Hz
const NOTE_S = 0.07;
const LEVEL = 0.2;

/** @param {AudioGraph} graph */
export function playWakeChime({ context, volume }) {
  for (const [note, frequency] of NOTES.entries()) {
    const start = context.currentTime + note * NOTE_S;
    const [tone, gain] = [new OscillatorNode(context, { frequency }), new GainNode(context)];
    gain.gain.setValueAtTime(LEVEL, start).setTargetAtTime(0, start, NOTE_S / 2);
    tone.connect(gain).connect(volume);
    tone.onended = () => gain.disconnect();
    tone.start(start);
    tone.stop(start + 4 * NOTE_S);
  }
}
