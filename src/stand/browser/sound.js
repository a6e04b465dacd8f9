// A plain piano sound for hearing takes in the browser, and the metronome.

/** @typedef {[number, number, number, number]} Tone Its start and end in seconds, its key and its velocity. */

/** Sounds are scheduled this many seconds ahead, so that a busy page does not delay them. */
const AHEAD = 0.3;
const POLL_MS = 50;
/** The strength of each harmonic of a string, roughly. */
const HARMONICS = [0, 1, 0.55, 0.3, 0.22, 0.12, 0.08, 0.03, 0.03, 0.015];

/** @type {AudioContext | undefined} */
let context;
/** @type {{output: AudioNode, timer: number, began: number} | undefined} */
let playing;

/** @returns {AudioContext} */
export function wake() {
  context ??= new AudioContext();
  void context.resume();
  return context;
}

/** @returns {boolean} */
export function isSounding() {
  return playing !== undefined;
}

/** @returns {number | undefined} The seconds that have been played. */
export function elapsed() {
  return playing && context && context.currentTime - playing.began;
}

export function hush() {
  playing?.output.disconnect();
  clearInterval(playing?.timer);
  playing = undefined;
}

/** @param {Tone[]} tones In order of their starts. @param {() => void} onEnd */
export function play(tones, onEnd) {
  hush();
  const audio = wake();
  const output = new DynamicsCompressorNode(audio);
  output.connect(audio.destination);
  const string = new PeriodicWave(audio, { imag: HARMONICS });
  const began = audio.currentTime + AHEAD;
  const end = tones.reduce((latest, tone) => Math.max(latest, tone[1]), 0);
  let next = 0;
  const timer = setInterval(() => {
    const now = audio.currentTime - began;
    // A hidden page is woken only once a second.
    for (let tone; (tone = tones[next]) && tone[0] < now + 1 + AHEAD; next++) {
      strike(output, string, [began + tone[0], began + tone[1], tone[2], tone[3]]);
    }
    if (now > end + AHEAD) {
      hush();
      onEnd();
    }
  }, POLL_MS);
  playing = { output, timer, began };
}

/**
 * A harder blow is brighter, and a higher string dies away sooner.
 * @param {AudioNode} output
 * @param {PeriodicWave} periodicWave
 * @param {Tone} tone
 */
function strike(output, periodicWave, [start, end, key, velocity]) {
  const audio = output.context;
  const frequency = 440 * 2 ** ((key - 69) / 12);
  const force = velocity / 127;
  const decay = 1.1 * 2 ** ((60 - key) / 24);
  const string = new OscillatorNode(audio, { frequency, periodicWave });
  const brightness = new BiquadFilterNode(audio, { frequency: Math.min(400 + frequency * (1 + 8 * force), 12000) });
  brightness.frequency.setTargetAtTime(Math.min(200 + 1.5 * frequency, 12000), start, decay / 2);
  const level = new GainNode(audio, { gain: 0 });
  level.gain.setTargetAtTime(0.02 + 0.35 * force * force, start, 0.002);
  level.gain.setTargetAtTime(0, start + 0.012, decay);
  level.gain.setTargetAtTime(0, Math.max(end, start + 0.03), 0.05);
  string.connect(brightness).connect(level).connect(output);
  string.start(start);
  string.stop(end + 0.4);
}

/**
 * Clicks until the function that it returns is called. The first beat of each bar is higher.
 * @param {() => {seconds: number, beats: number}} pulse Asked before each beat.
 * @returns {() => void}
 */
export function metronome(pulse) {
  const audio = wake();
  let [next, beat] = [audio.currentTime + 0.1, 0];
  const timer = setInterval(() => {
    next = Math.max(next, audio.currentTime);
    while (next < audio.currentTime + AHEAD) {
      const { seconds, beats } = pulse();
      const click = new OscillatorNode(audio, { frequency: beat % beats ? 1200 : 1800 });
      const level = new GainNode(audio, { gain: 0.5 });
      level.gain.setTargetAtTime(0, next + 0.004, 0.012);
      click.connect(level).connect(audio.destination);
      click.start(next);
      click.stop(next + 0.1);
      [next, beat] = [next + seconds, beat + 1];
    }
  }, POLL_MS);
  return () => clearInterval(timer);
}
