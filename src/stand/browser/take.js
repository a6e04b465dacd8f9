// One take: the two sliders, or a tap on the roll or on a passage, choose a part of it.

import { elapsed } from "./sound.js";
import { clockTime, element, find, onClick } from "./stand.js";

const form = find("#part", HTMLFormElement);
const length = Number(form.dataset.length);
const reel = element("#part .reel");
const [from, to] = /** @type {[HTMLInputElement, HTMLInputElement]} */ ([...form.querySelectorAll("[type=range]")]);

/** @param {number} start @param {number} end */
function choose(start, end) {
  const span = new URLSearchParams();
  for (const [name, slider, seconds, isOpenEnd] of /** @type {const} */ ([
    ["from", from, start, start <= 0],
    ["to", to, end, end >= length - 1e-3],
  ])) {
    slider.valueAsNumber = seconds;
    find("output", HTMLOutputElement, slider.parentElement ?? form).value = clockTime(slider.valueAsNumber);
    find(`[name=${name}]`, HTMLInputElement, form).value = isOpenEnd ? "" : String(seconds);
    reel.style.setProperty(`--${name}`, `${(100 * slider.valueAsNumber) / length}%`);
    if (!isOpenEnd) span.set(name, String(seconds));
  }
  find("#notation", HTMLAnchorElement).search = span.toString();
  const cut = find("#cut", HTMLButtonElement);
  cut.disabled = start <= 0;
  cut.textContent = start > 0 ? `Cut in two at ${clockTime(start)}` : "Cut in two";
}

from.addEventListener("input", () => choose(Math.min(from.valueAsNumber, to.valueAsNumber), to.valueAsNumber));
to.addEventListener("input", () => choose(from.valueAsNumber, Math.max(from.valueAsNumber, to.valueAsNumber)));

// A tap moves the nearer end.
reel.addEventListener("click", ({ clientX }) => {
  const { left, width } = reel.getBoundingClientRect();
  const time = (length * (clientX - left)) / width;
  if (2 * time < from.valueAsNumber + to.valueAsNumber) choose(time, to.valueAsNumber);
  else choose(from.valueAsNumber, time);
});

onClick("[data-from]", ({ dataset }) => {
  choose(Number(dataset.from), Number(dataset.to));
  form.scrollIntoView({ behavior: "smooth", block: "center" });
});

setInterval(() => {
  const played = elapsed();
  reel.style.setProperty("--at", played === undefined ? "-9px" : `${(100 * (from.valueAsNumber + played)) / length}%`);
}, 100);

choose(from.valueAsNumber, to.valueAsNumber);
