// The one audio context, which the microphone and the speaker share.

const MAX_RATE = 96000; // the most that the gateway takes
const USUAL_RATE = 48000;

export function openAudio() {
  // The device's own rate, since some browsers join a microphone to no other.
  let context = new AudioContext();
  if (context.sampleRate > MAX_RATE) {
    context.close();
    context = new AudioContext({ sampleRate: USUAL_RATE });
  }
  // Loaded ahead of the first tap, which would otherwise lose its first word to the wait.
  const worklets = ["capture-worklet.js", "playback-worklet.js"];
  const loaded = Promise.all(worklets.map((file) => context.audioWorklet.addModule(file)));
  return { context, loaded };
}
