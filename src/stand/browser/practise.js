// Practise: chooses a passage by tapping its bars, and shows the count of its repetitions.

import { Score } from "./score.js";
import { metronome } from "./sound.js";
import { ask, element, fieldsOf, find, onClick, onState, setText, stayAwake } from "./stand.js";

const [SLOWEST, FASTEST] = [20, 300];
/** The beats a minute that each clean repetition adds, when the metronome steps up. */
const STEP_UP = 4;
const REPETITIONS_SHOWN = 12;

const form = find("#drill", HTMLFormElement);
const field = (/** @type {string} */ selector) => find(selector, HTMLInputElement, form);
const [clicking, steppingUp] = [field("#metronome input"), field("#step-up input")];
const score = new Score();

/** @type {[number, number] | undefined} The first and last bar; without them it is the whole song. */
let passage = form.dataset.first ? [Number(form.dataset.first), Number(form.dataset.last)] : undefined;
/** Whether the next tap gives the passage its other end. */
let isOpen = false;
/** @type {string | undefined} The name of our drill, while the program has accepted it. */
let name;
/** @type {import("./stand.js").Drill | undefined} */
let drill;
let stopClicking = () => {};

/** @param {number} change */
function changeTempo(change) {
  const tempo = field("[name=tempo]");
  tempo.value = String(Math.max(SLOWEST, Math.min(Number(tempo.value) + change, FASTEST)));
  setText(element("#metronome output"), tempo.value);
}

/** Starts to count afresh. */
async function begin() {
  const names = [...new Set(passage)].map((bar) => score.bars.find((own) => own.bar === bar)?.name);
  field("[name=bars]").value = names.join("-");
  const which = passage ? `${names.length > 1 ? "Bars" : "Bar"} ${names.join("–")}` : "The whole song";
  setText(element("#passage"), `${which}. ${isOpen ? "Tap the last bar." : "Tap a bar to choose a passage."}`);
  const body = fieldsOf(form);
  history.replaceState(null, "", `?${body}`);
  const own = String(Math.random());
  [name, drill, score.passage] = [own, undefined, passage];
  show();
  body.set("name", own);
  // The first of two taps may well give too few notes, which is not worth a message.
  const options = { method: "POST", body };
  const response = await (isOpen ? fetch("/do/drill", options).catch(() => undefined) : ask("/do/drill", options));
  if (!response?.ok && name === own) name = undefined;
}

function show() {
  const { repetitions = [], position = null } = drill ?? {};
  setText(element("#count b"), String(repetitions.filter(([isClean]) => isClean).length));
  setText(element("#repetitions p"), repetitions.at(-1)?.[1] ?? "Play it through, again and again.");
  const dots = element("#repetitions ol");
  if (dots.dataset.count !== String(repetitions.length)) {
    dots.dataset.count = String(repetitions.length);
    dots.replaceChildren(
      ...repetitions.slice(-REPETITIONS_SHOWN).map(([isClean, ariaLabel]) =>
        Object.assign(document.createElement("li"), { className: isClean ? "clean" : "", ariaLabel }),
      ),
    );
  }
  const isIn = (/** @type {number} */ bar) => passage && passage[0] <= bar && bar <= passage[1];
  score.show(({ bar }) => (isIn(bar) ? "chosen" : ""), position?.mistakes ?? [], position);
}

score.onTap = (/** @type {number} */ bar) => {
  passage = isOpen && passage ? [Math.min(passage[0], bar), Math.max(passage[0], bar)] : [bar, bar];
  isOpen = !isOpen;
  void begin();
};

form.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.name === "hands") void begin();
});

onClick("[data-change]", (button) => changeTempo(Number(button.dataset.change)));

clicking.addEventListener("change", () => {
  stopClicking();
  if (!clicking.checked) return;
  stopClicking = metronome(() => ({
    seconds: ((drill?.beat ?? 1) * 60) / Number(field("[name=tempo]").value),
    beats: drill?.beats ?? 1,
  }));
});

addEventListener("pagehide", () => navigator.sendBeacon(`/do/end-drill?name=${name}`));
// A page that the browser brings back from its history has lost its drill.
addEventListener("pageshow", ({ persisted }) => persisted && void begin());

await score.load(Number(field("[name=song]").value));
await begin();
if (passage) score.turnTo(passage[0]);
stayAwake();

onState((state) => {
  if (state.drill && state.drill.name === name) {
    const fresh = state.drill.repetitions.slice(drill?.repetitions.length ?? 0);
    if (steppingUp.checked) changeTempo(STEP_UP * fresh.filter(([isClean]) => isClean).length);
    drill = state.drill;
    show();
  } else if (drill && state.drill) {
    setText(element("#repetitions p"), "Another browser has chosen a passage. Tap a bar to count here again.");
  } else if (drill) {
    // The program has been started again.
    void begin();
  }
});
