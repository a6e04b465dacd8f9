// A take as notation, to print or to save.

import { Score } from "./score.js";
import { element, find } from "./stand.js";

const musicxml = element("#sheet").dataset.musicxml ?? "";
new Score().setMusic(musicxml);
const file = new Blob([musicxml], { type: "application/vnd.recordare.musicxml+xml" });
find("#save", HTMLAnchorElement).href = URL.createObjectURL(file);
