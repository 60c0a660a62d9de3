// The gateway's sound, which is PCM16. A worklet has its own copy of these, as it imports nothing.

export const VOICE_RATE = 24000;
export const FULL_SCALE = 32768;

/** Plays samples once. @param {Int16Array} pcm @param {number} sampleRate @param {AudioNode} output */
export function playPcm(pcm, sampleRate, output) {
  const buffer = new AudioBuffer({ length: pcm.length || 1, sampleRate });
  buffer.getChannelData(0).set(Float32Array.from(pcm, (sample) => sample / FULL_SCALE));
  const source = new AudioBufferSourceNode(output.context, { buffer });
  source.connect(output);
  source.start();
  return source;
}
