// Song: colours the trouble in the score, and tells the story of the bar that is tapped.

import { Score } from "./score.js";
import { ask, element, onClick } from "./stand.js";

const id = Number(element("#song").dataset.song);
const story = element("#story");
const score = new Score();
/** @type {import("./stand.js").Mistake[]} */
let habits = [];
/** @type {number | undefined} */
let chosen;

/** @param {number | undefined} bar */
async function choose(bar) {
  chosen = bar;
  score.show((own) => (own.bar === chosen ? "current" : own.state), habits);
  const response = bar === undefined ? undefined : await ask(`/part/bar?song=${id}&bar=${bar}`);
  const markup = await response?.text();
  if (bar !== chosen) return;
  // The program has escaped every title and label in it.
  story.innerHTML = markup ?? "";
  story.hidden = !markup;
}

async function load() {
  habits = (await score.load(id))?.habits ?? habits;
  await choose(score.bars.some((own) => own.bar === chosen) ? chosen : undefined);
}

/** @param {number} bar */
async function open(bar) {
  await choose(bar);
  score.turnTo(bar, story);
}

score.onTap = (/** @type {number} */ bar) => void (bar === chosen ? choose(undefined) : open(bar));
onClick("[data-spot]", ({ dataset }) => void open(Number(dataset.spot)));
onClick("#story .close", () => void choose(undefined));
document.addEventListener("refresh", () => void load());
await load();
