// A song on the screen: as notation if it can be engraved, and otherwise as a strip of its bars.
// The id of each note says which bar it is in, how far into it, and its key.

import { ask, element, onClick } from "./stand.js";

/**
 * @typedef {import("./stand.js").Mistake} Mistake
 * @typedef {import("./stand.js").Position} Position
 * @typedef {{bar: number, name: string, state: string}} Bar
 * @typedef {{bars: Bar[], habits: Mistake[], musicxml: string | null}} Song
 * @typedef {{offset: number, key: number, drawn: Element}} Note
 */

const SVG = "http://www.w3.org/2000/svg";
/** A4 within its margins, at the usual size of notes. */
const PAPER_WIDTH = 2100;
const ZOOM_STEP = 1.15;
/** A bar's shading reaches this far above and below its staves, in the engraver's units. */
const BAR_MARGIN = 270;

export class Score {
  /** @type {Bar[]} */
  bars = [];
  /** @type {(bar: number) => void} */
  onTap = () => {};
  /** @type {[number, number] | undefined} Bars that are kept in sight together, if they fit on the screen. */
  passage;
  #root = element("#score");
  #pages = element("#score .pages");
  #musicxml = "";
  #worker = new Worker("/static/engraver.js", { type: "module" });
  #ticket = 0;
  #loads = 0;
  #width = 0;
  #isPrinting = false;
  /** @type {Map<number, Note[]>} */
  #notes = new Map();
  /** @type {Map<Element, string>} The classes that were last given to bars and notes. */
  #marked = new Map();
  /** @type {{shade: (bar: Bar) => string, mistakes: Mistake[], position: Position | null}} */
  #shown = { shade: () => "", mistakes: [], position: null };
  /** @type {Map<number, Element[]>} The shapes that stand for each bar. */
  #shapes = new Map();
  /** @type {Element | undefined} */
  #system;
  /** @type {number | undefined} */
  #wanted;

  constructor() {
    // An empty order loads the engraver, which is then ready when a song is found.
    const { engraver } = document.body.dataset;
    if (engraver) this.#worker.postMessage({ ticket: 0, engraver, musicxml: "", width: 0 });
    this.#root.addEventListener("click", ({ target }) => {
      const bar = target instanceof Element && target.closest("[data-bar]")?.getAttribute("data-bar");
      if (bar) this.onTap(Number(bar));
    });
    onClick("#score .zoom button", (button) => {
      const steps = Number(localStorage.getItem("zoom")) + Number(button.getAttribute("value"));
      localStorage.setItem("zoom", String(Math.max(-4, Math.min(steps, 5))));
      this.#fit();
    });
    onClick(".print", async () => {
      this.#isPrinting = true;
      if (this.#musicxml) await this.#engrave(PAPER_WIDTH);
      print();
    });
    addEventListener("afterprint", () => {
      this.#isPrinting = false;
      this.#fit();
    });
    let settling = 0;
    new ResizeObserver(() => {
      clearTimeout(settling);
      settling = setTimeout(() => this.#fit(), 150);
    }).observe(this.#root, { box: "border-box" });
  }

  /** @param {number} id @returns {Promise<Song | undefined>} Undefined if a later call has overtaken it. */
  async load(id) {
    const ticket = ++this.#loads;
    /** @type {Song | undefined} */
    const song = await (await ask(`/part/score?song=${id}`))?.json();
    if (!song || ticket !== this.#loads) return undefined;
    this.bars = song.bars;
    const buttons = song.bars.map(({ bar, name }) => {
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: name });
      button.dataset.bar = String(bar);
      return button;
    });
    element("#score .bars").replaceChildren(...buttons);
    const lacksPage = !song.musicxml && document.body.dataset.engraver;
    this.#remark(lacksPage ? "This song has no page. Add it as MusicXML to see its notation." : "");
    this.setMusic(song.musicxml ?? "");
    this.#index();
    return song;
  }

  /** @param {string} musicxml */
  setMusic(musicxml) {
    if (musicxml === this.#musicxml || !document.body.dataset.engraver) return;
    [this.#musicxml, this.#width] = [musicxml, 0];
    this.#ticket++;
    this.#pages.replaceChildren();
    this.#root.className = "";
    this.#fit();
  }

  /** @param {(bar: Bar) => string} shade The class of each bar. @param {Mistake[]} mistakes @param {Position | null} [position] */
  show(shade, mistakes, position = null) {
    this.#shown = { shade, mistakes, position };
    /** @type {Map<Element, string>} */
    const marked = new Map();
    for (const bar of this.bars) {
      const kind = bar.bar === position?.bar ? "current" : shade(bar);
      for (const shape of (kind && this.#shapes.get(bar.bar)) || []) marked.set(shape, kind);
    }
    for (const note of (position && this.#notes.get(position.bar)) ?? []) {
      if (note.offset === position?.offset) marked.set(note.drawn, "latest");
    }
    for (const mistake of mistakes) {
      for (const drawn of this.#drawnFor(mistake)) marked.set(drawn, mistake.kind);
    }
    for (const drawn of this.#marked.keys()) if (!marked.has(drawn)) drawn.removeAttribute("data-mark");
    for (const [drawn, kind] of marked) if (this.#marked.get(drawn) !== kind) drawn.setAttribute("data-mark", kind);
    this.#marked = marked;
    if (position) this.turnTo(position.bar);
  }

  /**
   * Turns the page if this bar's line, or the line after it, is out of sight.
   * @param {number} bar
   * @param {Element} [cover] What hides the foot of the screen.
   */
  turnTo(bar, cover) {
    const system = this.#systemOf(bar);
    // The page that has the bar may not have been engraved yet.
    this.#wanted = this.#root.className === "is-engraved" ? undefined : bar;
    if (!system || (system === this.#system && !cover) || !system.getClientRects().length) return;
    this.#system = system;
    const [above = 0, , below = 0] = getComputedStyle(document.documentElement).scrollPadding.split(" ").map(parseFloat);
    const bench = document.querySelector(".bench");
    const ceiling = above + (bench && getComputedStyle(bench).position === "sticky" ? bench.clientHeight : 0);
    const floor = innerHeight - (cover?.clientHeight ?? below);
    const own = system.getBoundingClientRect();
    const [first, last] = (this.passage ?? []).map((end) => this.#systemOf(end)?.getBoundingClientRect());
    const [top, bottom] =
      first && last && last.bottom - first.top < floor - ceiling
        ? [first.top, last.bottom]
        : [own.top, own.bottom + (cover ? 0 : 1.2 * own.height)];
    if (top < ceiling || bottom > floor) scrollBy({ top: top - ceiling - 8, behavior: "smooth" });
  }

  /** @param {number} bar @returns {Element | undefined} */
  #systemOf(bar) {
    const shape = this.#shapes.get(bar)?.at(-1);
    return shape?.closest(".system") ?? shape;
  }

  /** @param {Mistake} mistake @returns {Element[]} */
  #drawnFor({ bar, offset, key, kind }) {
    const notes = this.#notes.get(bar) ?? [];
    const own = notes.filter((note) => note.offset === offset && note.key === key);
    if (kind !== "added" && own.length) return own.map((note) => note.drawn);
    // A note that is not on the page is shown on the nearest one that is.
    const distance = (/** @type {Note} */ note) => 128 * Math.abs(note.offset - offset) + Math.abs(note.key - key);
    return notes.toSorted((one, other) => distance(one) - distance(other)).slice(0, 1).map((note) => note.drawn);
  }

  /** @param {string} words */
  #remark(words) {
    Object.assign(element("#score .remark"), { textContent: words, hidden: !words });
  }

  #fit() {
    if (this.#isPrinting) return;
    const pixels = this.#root.clientWidth;
    const scale = (pixels < 600 ? 0.37 : 0.52) * ZOOM_STEP ** Number(localStorage.getItem("zoom"));
    // A scroll bar that comes or goes is no reason to engrave again.
    if (this.#musicxml && pixels && Math.abs(pixels / scale / this.#width - 1) > 0.04) void this.#engrave(pixels / scale);
  }

  /** @param {number} width @returns {Promise<void>} */
  #engrave(width) {
    const ticket = ++this.#ticket;
    const worker = this.#worker;
    this.#width = width;
    this.#root.className = "is-engraving";
    worker.postMessage({ ticket, engraver: document.body.dataset.engraver, musicxml: this.#musicxml, width });
    return new Promise((resolve) => {
      worker.onmessage = (/** @type {MessageEvent<import("./engraver.js").Page>} */ { data }) => {
        if (data.ticket !== this.#ticket) return;
        if (data.page <= 1) this.#pages.replaceChildren();
        if (data.pages) this.#addPage(data.svg);
        else this.#remark("The engraver could not draw this score.");
        if (data.page === data.pages) {
          this.#root.className = data.pages ? "is-engraved" : "";
          resolve();
        }
        this.#index();
      };
    });
  }

  /** @param {string} svg */
  #addPage(svg) {
    const page = new DOMParser().parseFromString(svg, "text/html").querySelector("svg");
    if (!page) return;
    // The score is someone else's file. Nothing in it may lead elsewhere, or pass for a part of our page.
    for (const link of page.querySelectorAll("a")) link.replaceWith(...link.childNodes);
    for (const named of page.querySelectorAll("g[id]:not(defs *)")) {
      if (!/^n(-\d+){4}$/.test(named.id)) named.removeAttribute("id");
    }
    this.#pages.append(page);
    // All are measured before any is changed, so that the page is laid out once.
    const measures = [...page.querySelectorAll("g.measure")].map((measure) => {
      const lines = [...measure.querySelectorAll(".staff > path")];
      const [top, bottom] = [lines[0], lines.at(-1)].map((line) => line instanceof SVGPathElement && line.getBBox());
      return { measure, top, bottom };
    });
    for (const { measure, top, bottom } of measures) {
      const bar = measure.querySelector("[id^='n-']")?.id.split("-")[1];
      if (!top || !bottom || !bar) continue;
      const box = { x: top.x, y: top.y - BAR_MARGIN, width: top.width, height: bottom.y - top.y + 2 * BAR_MARGIN, rx: 90 };
      const shade = document.createElementNS(SVG, "rect");
      for (const [name, value] of Object.entries(box)) shade.setAttribute(name, String(value));
      shade.classList.add("shade");
      measure.setAttribute("data-bar", bar);
      measure.prepend(shade);
    }
  }

  /** Finds the bars and notes that are now on the page, and marks them as before. */
  #index() {
    /** @template T @param {Map<number, T[]>} map @param {number} bar @param {T} value */
    const add = (map, bar, value) => map.get(bar)?.push(value) ?? map.set(bar, [value]);
    [this.#notes, this.#shapes, this.#system] = [new Map(), new Map(), undefined];
    for (const drawn of this.#pages.querySelectorAll("[id^='n-']")) {
      const [bar = 0, offset = 0, key = 0] = drawn.id.split("-").slice(1).map(Number);
      add(this.#notes, bar, { offset, key, drawn });
    }
    for (const shape of this.#root.querySelectorAll("[data-bar]")) {
      add(this.#shapes, Number(shape.getAttribute("data-bar")), shape);
    }
    const { shade, mistakes, position } = this.#shown;
    this.show(shade, mistakes, position);
    if (this.#wanted !== undefined) this.turnTo(this.#wanted);
  }
}
