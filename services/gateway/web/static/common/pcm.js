// The gateway's audio format, PCM16. The worklets import nothing, so they repeat these constants.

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
