// Live: shows the score of what is being played, or a piano roll of it.

import { Roll } from "./roll.js";
import { Score } from "./score.js";
import { element, find, onState, setText, stayAwake } from "./stand.js";

const score = new Score();
const roll = new Roll(find("#roll canvas", HTMLCanvasElement));
/** @type {number | undefined} */
let song;
let hasPage = false;
let hasPlayed = false;
/** @type {import("./stand.js").State | undefined} */
let latest;

/** @param {number} id */
async function open(id) {
  song = id;
  const loaded = await score.load(id);
  hasPage = loaded ? loaded.musicxml !== null : hasPage;
  if (latest) show(latest);
}

/** @param {import("./stand.js").State} state */
function show(state) {
  latest = state;
  const { position } = state;
  const isOver = !state.is_playing && state.unstored === 0;
  hasPlayed ||= state.is_playing;
  const isKnown = position !== null && hasPlayed;
  element("#waiting").hidden = hasPlayed;
  setText(element("#reason"), state.waiting ?? "");
  element("#finish").hidden = !state.is_playing;
  element("#known").hidden = !isKnown;
  element("#unknown").hidden = isKnown || !hasPlayed;
  element("#roll").hidden = !hasPlayed || (isKnown && hasPage);
  if (element("#ended").hidden === isOver) {
    element("#ended").hidden = !isOver;
    if (isOver) scrollTo({ top: 0, behavior: "smooth" });
  }
  if (position && isKnown && position.song !== song) void open(position.song);

  const bar = isKnown && score.bars.find((own) => own.bar === position.bar);
  setText(element("#title"), isKnown ? (state.title ?? "") : "Live");
  setText(element("#place"), bar && !isOver ? `Bar ${bar.name}` : "");
  const mistakes = position?.mistakes ?? [];
  const faulty = new Set(hasPage ? [] : mistakes.map((mistake) => mistake.bar));
  score.show((own) => (faulty.has(own.bar) ? "shaky" : ""), mistakes, isOver ? null : position);
  roll.show(state);
  document.body.dataset.presses = String(state.presses);
}

onState(show);
// A learned song may have been given a new page.
document.addEventListener("refresh", () => song === undefined || void open(song));
stayAwake();
