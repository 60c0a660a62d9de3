// Simulates the room around a page under test: feeds its microphone, and measures its speaker.
// The browser's own fake microphone is still opened, for its permissions and its tracks.

window.loudest = 0; // the peak sample that has reached the speaker
window.tracks = []; // every microphone that has been opened

const connect = AudioNode.prototype.connect;
const rooms = new WeakMap();
const echo = { gain: 0, lateS: 0 };
let latestRoom;

/** Each audio context gets its own nodes, since passing sound between contexts loses samples. */
function roomOf(context) {
  if (!rooms.has(context)) {
    const [microphone, echoDelay] = [new GainNode(context), new DelayNode(context)];
    const echoGain = new GainNode(context);
    const meter = new AnalyserNode(context, { fftSize: 8192 });
    const samples = new Float32Array(meter.fftSize);
    connect.call(connect.call(echoDelay, echoGain), microphone);
    setInterval(() => {
      meter.getFloatTimeDomainData(samples);
      if (context.state === "running") window.loudest = Math.max(window.loudest, ...samples);
    }, 100);
    latestRoom = { microphone, echoDelay, echoGain, meter };
    rooms.set(context, latestRoom);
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

window.say = (sound) => play(sound, latestRoom.microphone);

window.setEcho = (changed) => {
  Object.assign(echo, changed);
  if (!latestRoom) return;
  latestRoom.echoGain.gain.value = echo.gain;
  latestRoom.echoDelay.delayTime.value = echo.lateS;
};

AudioNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode && this.context instanceof AudioContext) {
    const { echoDelay, meter } = roomOf(this.context);
    for (const node of [echoDelay, meter]) connect.call(this, node);
  }
  return connect.call(this, target);
};

if (!window.isAnimated) {
  // Drawing the face sixty times a second, with no graphics card, is much of a test's work.
  window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 100);
  window.cancelAnimationFrame = (frame) => clearTimeout(frame);
}

// Chromium's own microphone drops sound on a busy machine, so the simulated one replaces it.
if (!window.hasOwnMicrophone) {
  AudioContext.prototype.createMediaStreamSource = function (mediaStream) {
    const source = Object.assign(new GainNode(this), { mediaStream });
    roomOf(this).microphone.connect(source);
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
