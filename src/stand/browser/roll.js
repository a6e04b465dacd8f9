// The latest notes as a piano roll that moves with the time.

/** As much as the program sends. */
const SECONDS = 15;
const [LOWEST, HIGHEST] = [21, 108];
/** The roll shows at least these keys, and grows to hold what is played. */
const USUAL = [43, 84];

export class Roll {
  #canvas;
  /** @type {[number, number, number][]} */
  #notes = [];
  #time = 0;
  #heardAt = 0;
  #range = USUAL;
  #frame = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** @param {import("./stand.js").State} state */
  show({ notes, time }) {
    if (time !== this.#time || notes.length !== this.#notes.length) this.#heardAt = performance.now();
    [this.#notes, this.#time] = [notes, time];
    const keys = [...this.#range, ...notes.map((note) => note[2])];
    this.#range = [Math.max(LOWEST, Math.min(...keys)), Math.min(HIGHEST, Math.max(...keys))];
    this.#draw();
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    const canvas = this.#canvas;
    const pen = canvas.getContext("2d");
    if (!pen || !canvas.clientWidth) return;
    const [width, height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio].map(Math.round);
    if (!width || !height) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    // The roll halts soon after the playing does, so that the last phrase stays in view.
    const silence = (performance.now() - this.#heardAt) / 1000;
    const now = this.#time + Math.min(silence, 2);
    const [low = LOWEST, high = HIGHEST] = this.#range;
    const row = height / (high - low + 3);
    const x = (/** @type {number} */ time) => width * 0.98 * (1 - (now - time) / SECONDS);
    const y = (/** @type {number} */ key) => (high + 1 - key) * row;
    const style = getComputedStyle(canvas);
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = style.borderColor;
    for (let c = 24; c <= HIGHEST; c += 12) pen.fillRect(0, y(c) + row, width, devicePixelRatio);
    pen.fillStyle = style.color;
    pen.beginPath();
    for (const [onset, release, key] of this.#notes) {
      const length = x(release > onset ? release : now) - x(onset);
      pen.roundRect(x(onset), y(key), Math.max(length, row / 2), row, row / 3);
    }
    pen.fill();
    if (silence < 2) this.#frame = requestAnimationFrame(() => this.#draw());
  }
}
