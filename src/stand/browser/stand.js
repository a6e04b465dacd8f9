// What every page does: it follows the program's state, sends its forms, and keeps itself up to date.

import { hush, isSounding, play, wake } from "./sound.js";

/**
 * @typedef {{bar: number, offset: number, key: number, kind: "wrong" | "added" | "missed"}} Mistake
 * @typedef {{song: number, bar: number, offset: number, mistakes: Mistake[]}} Position
 * @typedef {{name: string, beats: number, beat: number, position: Position | null,
 *   repetitions: [boolean, string][]}} Drill
 * @typedef {{said: string, next: string | null, undo: string | null}} Outcome
 *
 * @typedef {object} State The fields of `State` in listener.rs, which says what they mean.
 * @property {number} revision
 * @property {boolean} is_connected
 * @property {boolean} has_output
 * @property {string | null} waiting
 * @property {string | null} trouble
 * @property {string | null} failure
 * @property {boolean} is_playing
 * @property {number} unstored
 * @property {number} presses
 * @property {Position | null} position
 * @property {string | null} title
 * @property {number} time
 * @property {[number, number, number][]} notes
 * @property {Drill | null} drill
 * @property {{name: string, done: number, all: number} | null} job
 * @property {boolean} is_sounding
 */

/** The program sends its state every five seconds, so a longer silence is a lost connection. */
const LONGEST_SILENCE_MS = 12000;
const RETRY_MS = 1000;
const TOAST_MS = 9000;
const LOST = "The program does not answer. Is pianolog serve still running?";

/**
 * The element that the page is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`The page has no ${selector}.`);
}

/** @param {string} selector @returns {HTMLElement} */
export function element(selector) {
  return find(selector, HTMLElement);
}

/**
 * Calls `handle` for clicks on such elements, also on those that come later.
 * @param {string} selector
 * @param {(clicked: HTMLElement) => void} handle
 */
export function onClick(selector, handle) {
  document.addEventListener("click", ({ target }) => {
    const clicked = target instanceof Element && target.closest(selector);
    if (clicked instanceof HTMLElement) handle(clicked);
  });
}

/** @type {State | undefined} */
let state;
/** @type {((state: State) => void)[]} */
const listeners = [];

/** @param {(state: State) => void} listener */
export function onState(listener) {
  listeners.push(listener);
  if (state) listener(state);
}

/** @type {EventSource | undefined} */
let source;
let watchdog = 0;

// A hidden page lets go of its connection, since a browser allows only six to one host.
function connect() {
  source?.close();
  clearTimeout(watchdog);
  if (document.hidden) return;
  /** @param {number} wait */
  const reconnect = (wait) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => {
      document.body.classList.add("is-lost");
      element("#status").textContent = "Reconnecting…";
      connect();
    }, wait);
  };
  reconnect(LONGEST_SILENCE_MS);
  source = new EventSource("/events");
  source.onerror = () => reconnect(RETRY_MS);
  source.onmessage = ({ data }) => {
    reconnect(LONGEST_SILENCE_MS);
    show(JSON.parse(data));
  };
}

/** @param {State} now */
function show(now) {
  const hasChanged = state && state.revision !== now.revision;
  state = now;
  const classes = document.body.classList;
  classes.remove("is-lost");
  classes.toggle("is-connected", now.is_connected);
  classes.toggle("is-playing", now.is_playing);
  classes.toggle("can-play", now.is_connected || now.has_output);
  const idle = now.is_connected ? "Listening" : "No piano";
  setText(element("#status"), now.is_playing ? (now.title ?? "Playing") : idle);
  setText(element("#trouble"), [now.failure, now.trouble].filter(Boolean).join(" "));
  element("#trouble").hidden = !now.failure && !now.trouble;
  showHush();
  for (const listener of listeners) listener(now);
  if (hasChanged) {
    document.dispatchEvent(new Event("refresh"));
    void refresh();
  }
}

/**
 * Leaves the element alone if it has that text, so that nothing is laid out again.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

function showHush() {
  element("#hush").hidden = !isSounding() && !state?.is_sounding;
}

let refreshes = 0;
/** How many of our own actions are under way, or are leading to another page. */
let actions = 0;

/** Fetches the page again, and takes from it the parts that show the log. */
async function refresh() {
  const ticket = ++refreshes;
  if (!document.querySelector("[data-refresh]")) return;
  const response = await fetch(location.href).catch(() => undefined);
  // What the page shows has been removed, and not by us.
  if (response?.status === 404 && actions === 0) return location.reload();
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (ticket !== refreshes) return;
  Object.assign(document.body.dataset, fresh.body.dataset);
  for (const part of document.querySelectorAll("[data-refresh]")) {
    const replacement = fresh.getElementById(part.id);
    if (!replacement || part.querySelector("input:focus, select:focus")) continue;
    carryOver(part, replacement);
    part.replaceWith(replacement);
  }
}

/**
 * Keeps what the user has unfolded, typed or chosen and not yet sent.
 * @param {Element} from
 * @param {Element} to
 */
function carryOver(from, to) {
  /** @param {Element} part @returns {Map<string, Element>} Each is known by its name and what its form is for. */
  const controls = (part) => {
    const named = [...part.querySelectorAll("details, select, input:not([type=hidden])")].map((control) => {
      const form = control.closest("form");
      const purpose = [...(form?.querySelectorAll("[type=hidden]") ?? [])].map((field) => field.outerHTML);
      const name = control.getAttribute("name") ?? control.firstElementChild?.textContent;
      return /** @type {const} */ ([[form?.getAttribute("action"), ...purpose, name].join(), control]);
    });
    return new Map(named);
  };
  const fresh = controls(to);
  for (const [name, old] of controls(from)) {
    const isChanged =
      (old instanceof HTMLInputElement && old.value !== old.defaultValue) ||
      (old instanceof HTMLSelectElement && old.selectedIndex > 0);
    if (old instanceof HTMLDetailsElement) fresh.get(name)?.toggleAttribute("open", old.open);
    else if (isChanged && !old.closest("[aria-busy]")) Object.assign(fresh.get(name) ?? {}, { value: old.value });
  }
}

let toastTimer = 0;

/** @param {string} words @param {{isError?: boolean, undo?: string | null}} [how] */
export function say(words, { isError = false, undo = null } = {}) {
  const toast = element("#toast");
  element("#toast span").textContent = words;
  element("#toast form").hidden = !undo;
  find("#toast [name=step]", HTMLInputElement).value = undo ?? "";
  toast.classList.toggle("error", isError);
  toast.hidden = !words;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

/**
 * Fetches something. If that fails, the user is told why and the result is undefined.
 * @param {string} address
 * @param {RequestInit} [options]
 * @returns {Promise<Response | undefined>}
 */
export async function ask(address, options) {
  const response = await fetch(address, options).catch(() => undefined);
  if (response?.ok) return response;
  const stranger = "This browser has been signed out. Open the address that pianolog serve printed.";
  const outcome = await response?.json().catch(() => ({ said: stranger }));
  say(outcome?.said ?? LOST, { isError: true });
  return undefined;
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} [button] @returns {URLSearchParams} */
export function fieldsOf(form, button) {
  const fields = new URLSearchParams();
  for (const [name, value] of new FormData(form, button)) {
    if (typeof value === "string") fields.append(name, value);
  }
  return fields;
}

/** @param {HTMLFormElement} form @param {string} action @param {URLSearchParams} body */
async function act(form, action, body) {
  actions++;
  /** @type {Outcome | undefined} */
  const outcome = await (await ask(action, { method: "POST", body }))?.json();
  if (outcome?.next) {
    sessionStorage.setItem("outcome", JSON.stringify(outcome));
    return location.assign(outcome.next);
  }
  actions--;
  // A name that has been saved comes back with the next refresh.
  if (outcome?.undo && form.closest("[data-refresh]")) form.reset();
  if (outcome) say(outcome.said, { undo: outcome.undo });
}

/** @param {URLSearchParams} fields */
async function hear(fields) {
  // Safari lets a page make sound only if it starts to in the tap itself.
  wake();
  const tones = await (await ask(`/part/tones?${fields}`))?.json();
  if (tones) play(tones, showHush);
  showHush();
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const fields = fieldsOf(form, submitter);
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  form.ariaBusy = "true";
  await (action === "/part/tones" ? hear(fields) : act(form, action, fields));
  form.ariaBusy = null;
});

onClick("#hush", () => {
  hush();
  showHush();
  if (state?.is_sounding) void ask("/do/stop-playing", { method: "POST" });
});

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.matches(".search")) return;
  const fold = (/** @type {string} */ text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  for (const row of target.nextElementSibling?.querySelectorAll("li") ?? []) {
    row.hidden = !fold(row.textContent ?? "").includes(fold(target.value.trim()));
  }
});

/** @param {number} seconds @returns {string} `1:30` or `1:02:03` */
export function clockTime(seconds) {
  const whole = Math.floor(seconds);
  const two = (/** @type {number} */ number) => String(Math.floor(number) % 60).padStart(2, "0");
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${two(whole / 60)}`;
  return `${minutes}:${two(whole)}`;
}

function showTimers() {
  for (const clock of document.querySelectorAll("b[data-seconds]")) {
    if (!(clock instanceof HTMLElement)) continue;
    clock.dataset.start ??= String(Date.now() / 1000 - Number(clock.dataset.seconds));
    clock.textContent = clockTime(Date.now() / 1000 - Number(clock.dataset.start));
  }
}

/** Asks a tablet not to go dark on the stand. Browsers allow this only on the program's own computer. */
export function stayAwake() {
  const request = () => document.hidden || navigator.wakeLock?.request().catch(() => undefined);
  document.addEventListener("visibilitychange", request);
  void request();
}

// The token has become a cookie, and should not stay in the history or be passed on with a link.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);

/** @type {Outcome | null} */
const earlier = JSON.parse(sessionStorage.getItem("outcome") ?? "null");
sessionStorage.removeItem("outcome");
if (earlier) say(earlier.said, { undo: earlier.undo });

showTimers();
setInterval(showTimers, 500);
// A new day, or a command at the terminal, changes what is shown without the program's saying so.
setInterval(() => document.hidden || state?.is_playing || void refresh(), 60000);
document.addEventListener("visibilitychange", connect);
connect();
