// The room around a page under test: what its microphone hears, and what leaves its speaker.
// The browser's own fake microphone is still opened, for its permissions and its tracks.

window.loudest = 0; // of what has reached the speaker
window.tracks = []; // every microphone that has been opened

const connect = AudioNode.prototype.connect;
const rooms = new WeakMap();
const echo = { gain: 0, lateS: 0 };
let latest;

/** Each audio context has its own, so that no sample is lost between two of them. */
function roomOf(context) {
  if (!rooms.has(context)) {
    const [air, late] = [new GainNode(context), new DelayNode(context)];
    const loud = new GainNode(context);
    const meter = new AnalyserNode(context, { fftSize: 8192 });
    const samples = new Float32Array(meter.fftSize);
    connect.call(connect.call(late, loud), air);
    setInterval(() => {
      meter.getFloatTimeDomainData(samples);
      if (context.state === "running") window.loudest = Math.max(window.loudest, ...samples);
    }, 100);
    latest = { air, late, loud, meter };
    rooms.set(context, latest);
    window.setEcho(echo);
  }
  return rooms.get(context);
}

function play({ base64, sampleRate }, target) {
  const bytes = Uint8Array.from(atob(base64), (one) => one.charCodeAt(0));
  const samples = Float32Array.from(new Int16Array(bytes.buffer), (one) => one / 32768);
  const buffer = new AudioBuffer({ length: samples.length, sampleRate });
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(target.context, { buffer });
  source.connect(target);
  source.start();
}

window.say = (sound) => play(sound, latest.air);

window.setEcho = (changed) => {
  Object.assign(echo, changed);
  if (!latest) return;
  latest.loud.gain.value = echo.gain;
  latest.late.delayTime.value = echo.lateS;
};

AudioNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode && this.context instanceof AudioContext) {
    const { late, meter } = roomOf(this.context);
    for (const node of [late, meter]) connect.call(this, node);
  }
  return connect.call(this, target);
};

if (!window.isAnimated) {
  // Drawing the face sixty times a second, with no graphics card, is much of a test's work.
  window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 100);
  window.cancelAnimationFrame = (frame) => clearTimeout(frame);
}

// Chromium's own microphone drops sound on a busy machine, so the room's takes its place.
if (!window.hasOwnMicrophone) {
  AudioContext.prototype.createMediaStreamSource = function (mediaStream) {
    const source = Object.assign(new GainNode(this), { mediaStream });
    roomOf(this).air.connect(source);
    if (window.saidAtEachOpening) play(window.saidAtEachOpening, source);
    return source;
  };
}

const devices = navigator.mediaDevices ?? {}; // the blank first page has none
const getUserMedia = devices.getUserMedia?.bind(devices);
devices.getUserMedia = async (constraints) => {
  const stream = await getUserMedia(constraints);
  window.constraints = constraints.audio;
  window.tracks.push(...stream.getTracks());
  return stream;
};
