// Prints the milliseconds from each press to the frame that shows it on the Live screen, one a line.
//
// usage: node latency.js PIANOLOG LOG PERFORMANCE...
//
// The first 20 seconds of each performance are played to the stand, and so are added to the log.

import { Server, launchChromium } from "./driver.js";

const [binary = "", log = "", ...performances] = process.argv.slice(2);
const server = await new Server(binary, ["--db", log, "--device", "-", "--listen", "127.0.0.1:0"], process.env).started();
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1180, height: 820 } });

/** @type {{presses: number, time: number}[]} */
const frames = [];
await page.exposeFunction("shown", (/** @type {number} */ presses, /** @type {number} */ time) => frames.push({ presses, time }));
await page.goto(server.url("/live"));
await page.waitForSelector("body[data-presses]");
await page.evaluate(() => {
  new MutationObserver(() => {
    const presses = Number(document.body.dataset.presses);
    // A task that is queued during a frame runs once that has been painted.
    requestAnimationFrame(() => setTimeout(() => Reflect.get(window, "shown")(presses, performance.timeOrigin + performance.now())));
  }).observe(document.body, { attributeFilter: ["data-presses"] });
});

/** @type {number[]} */
const pressed = [];
for (const id of performances) {
  pressed.push(...(await server.play(await server.tones(`performance=${id}&to=20`))));
  await page.waitForTimeout(1500);
}
await Promise.all([browser.close(), server.stop()]);
for (const [before, time] of pressed.entries()) {
  console.log((frames.find((frame) => frame.presses > before)?.time ?? Infinity) - time);
}
