// Add: sends the files that are dropped or chosen, one at a time, and shows how far the work has come.

import { element, fieldsOf, find, onState, setText } from "./stand.js";

/** @typedef {import("./stand.js").State["job"]} Job */

const form = find("#upload", HTMLFormElement);
const chooser = find("[type=file]", HTMLInputElement, form);
/** @type {{sending: Job, working: Job}} */
const jobs = { sending: null, working: null };
let queue = Promise.resolve();
let unsent = 0;

/** @param {Partial<typeof jobs>} change */
function show(change) {
  const { sending, working } = Object.assign(jobs, change);
  const job = sending ?? working;
  const bar = find("#job progress", HTMLProgressElement);
  element("#job").hidden = !job;
  element("#job button").hidden = Boolean(sending);
  setText(element("#job span"), job?.name ?? "");
  if (job?.all) bar.value = job.done / job.all;
  else bar.removeAttribute("value");
}

/**
 * Only XMLHttpRequest tells how much has been sent.
 * @param {File} file
 * @param {URLSearchParams} fields
 * @returns {Promise<void>}
 */
function send(file, fields) {
  fields.set("name", file.name);
  fields.set("modified", String(Math.max(file.lastModified, 0)));
  const request = new XMLHttpRequest();
  request.responseType = "json";
  request.open("POST", `/upload?${fields}`);
  request.upload.onprogress = ({ loaded, total }) => {
    show({ sending: { name: `Sending ${file.name}. Stay on this page.`, done: loaded, all: total } });
  };
  return new Promise((resolve) => {
    request.onloadend = () => {
      const cause = request.response?.said ?? "It could not be sent. It may be a folder, or larger than 4 GB.";
      const failure = { className: "error", textContent: `${file.name} was not added. ${cause}` };
      if (request.status !== 200) element("#unsent").append(Object.assign(document.createElement("li"), failure));
      unsent--;
      show({ sending: null });
      resolve();
    };
    request.send(file);
  });
}

/** @param {Iterable<File>} files */
function add(files) {
  // Scores go first, so that the playing that comes with them is recognised.
  const isScore = (/** @type {File} */ file) => Number(/\.(musicxml|mxl|xml|mscz|mscx)$/i.test(file.name));
  const fields = fieldsOf(form);
  for (const file of [...files].sort((one, other) => isScore(other) - isScore(one))) {
    unsent++;
    queue = queue.then(() => send(file, fields));
  }
  // What was said of these files may be untrue of the next.
  form.reset();
}

chooser.addEventListener("change", () => add(chooser.files ?? []));
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    form.classList.toggle("is-over", type === "dragover");
    if (type === "drop") add(event.dataTransfer?.files ?? []);
  });
}
addEventListener("beforeunload", (event) => unsent > 0 && event.preventDefault());
onState((state) => show({ working: state.job }));
