// The gateway's sound, which is PCM16. A worklet has its own copy of these, as it imports nothing.

export const VOICE_RATE = 24000;
export const FULL_SCALE = 32768;
