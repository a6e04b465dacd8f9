// The screens that follow playing: Today, Live and Practise.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { MINUET, Stand } from "./stand.js";

const [D5, E5] = [74, 76];
/** The first press of this key after so many seconds lands on another, or with none is left out. */
const spoil = (key, other, after = 0) => (tones) => {
  const at = tones.findIndex((tone) => tone[0] > after && tone[2] === key);
  return other ? tones.with(at, tones[at].with(2, other)) : tones.toSpliced(at, 1);
};
const marked = (page, kind) =>
  page.locator(`[data-mark=${kind}][id]`).evaluateAll((notes) => notes.map(({ id }) => id.split("-")).map((id) => [+id[1] + 1, +id[3]]));

test("Live opens the score, marks mistakes, turns the page and follows a restart", async (t) => {
  const stand = new Stand(t);
  stand.run("song", "add", MINUET);
  const page = await stand.open("/live", { width: 390, height: 560 });
  await stand.sees("#waiting", "Play anything");

  await stand.play("1-6", { change: (tones) => spoil(E5, E5 - 1)(spoil(D5, undefined, 3)(tones)) });
  await stand.sees("#title", "Minuet in G");
  await stand.sees("#place", "Bar 6");
  await stand.sees('.is-engraved g[data-bar="5"][data-mark=current]');
  assert.deepEqual([await marked(page, "missed"), await marked(page, "wrong")], [[[5, D5]], [[3, E5]]]);

  await stand.play("7-15");
  await stand.sees("#place", "Bar 15");
  const isInSight = () => {
    const { top, bottom } = document.querySelector("g[data-mark=current] > .shade").getBoundingClientRect();
    return top > document.querySelector(".bench").getBoundingClientRect().bottom - 20 && bottom < innerHeight - 50;
  };
  await page.waitForFunction(`scrollY > 0 && (${isInSight})()`);

  await sleep(2000);
  await stand.play("1-4");
  await stand.play("5-7");
  await stand.sees("#place", "Bar 7");
  await page.waitForFunction(isInSight);
  assert.deepEqual([await marked(page, "missed"), await marked(page, "wrong")], [[], []]);

  await stand.tap("Finish");
  await stand.sees("#last-take", /How it went.*Minuet in G.*bars 1-15/s);
});

test("Live shows unknown playing as a roll, which can be marked and learned", async (t) => {
  const [source, stand] = [new Stand(t), new Stand(t)];
  source.run("song", "add", MINUET);
  const tones = await (await source.serve()).server.tones("song=1&bars=1-16&tempo=240");
  const page = await stand.open("/live");
  await stand.server.play(tones);
  await stand.sees("#roll canvas");
  const painted = await page.locator("canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((blue, at) => at % 4 === 2 && blue > data[at - 2] + 50).length;
  });
  assert.ok(painted > 5000, `${painted} pixels are of notes`);

  await stand.tap("Mark this");
  await stand.sees("#toast", "Marked");
  assert.equal(JSON.parse(stand.run("mark", "list", "--format", "json")).length, 1);
  await page.getByPlaceholder("Its title").fill("From paper");
  await stand.follow("Learn it");
  await stand.sees("h1", "From paper");
  await stand.sees(".is-engraved .note");
  assert.deepEqual(stand.column("SELECT count(*) FROM notes"), [tones.length]);
});

test("a score that is added during a take is followed at once", async (t) => {
  const stand = new Stand(t);
  const page = await stand.open("/add");
  await stand.server.play([[0, 0.1, 30, 64]]);
  await page.locator("[type=file]").setInputFiles(MINUET);
  await stand.sees("#said", "Added song 1");
  await stand.play("1-6");
  await stand.sees("#status", "Minuet in G");
});

test("Practise counts clean repetitions of tapped bars in one hand, and steps the metronome up", async (t) => {
  const stand = new Stand(t);
  stand.run("song", "add", MINUET);
  const page = await stand.open("/practise");
  await stand.follow("Minuet in G");
  // These are the same as bars 1 to 3, which must not claim them.
  await stand.tapBar(9);
  await stand.tapBar(11);
  await stand.sees("#passage", "Bars 9–11");
  await page.getByLabel("Step up").check();
  await page.evaluate(() => {
    const start = OscillatorNode.prototype.start;
    window.clicks = [];
    OscillatorNode.prototype.start = function (time) {
      window.clicks.push(time);
      start.call(this, time);
    };
  });
  await page.locator("#metronome input").check();
  await page.waitForFunction(() => window.clicks.length > 1);
  assert.equal(await page.evaluate(() => Math.round(60 / (window.clicks[1] - window.clicks[0]))), 72);
  await Promise.all([page.waitForResponse("**/do/drill"), page.getByLabel("Right").check()]);

  for (const [change, dots] of [[undefined, 1], [spoil(E5, E5 - 1), 2], [undefined, 3]]) {
    await stand.play("9-11", { hands: "right", change });
    await stand.sees(`#repetitions li:nth-child(${dots})`);
    await sleep(1000);
  }
  const said = await page.locator("#repetitions li").evaluateAll((dots) => dots.map((dot) => dot.ariaLabel.split(",")[0]));
  assert.deepEqual(said, ["Clean", "1 mistake", "Clean"]);
  assert.deepEqual([await page.innerText("#count b"), await page.innerText("#metronome output")], ["2", "80"]);
  await stand.sees('g[data-bar="10"][data-mark=current]');
});

test("Today ticks the plan off, and a take stays with whoever played it", async (t) => {
  const stand = new Stand(t).practiseMinuet();
  stand.run("goal", "add", "--song", "1", "--bars", "1-8");
  stand.run("player", "add", "Pupil");
  const page = await stand.open("/");
  await page.getByText("Set a daily goal").click();
  await stand.tap("20 min");
  await stand.sees(".ring", "of 20 min");
  await stand.sees("#recent", "Minuet in G");
  assert.equal(await page.locator("#plan .done").count(), 0);

  await stand.play("1-8");
  await stand.sees("#status", "Minuet in G");
  await stand.tap("Pupil");
  await stand.sees("h1", "Pupil");
  assert.deepEqual(stand.column("SELECT DISTINCT player_id FROM sessions"), [1]);
  await stand.tap("default");
  await stand.sees("#plan .done", "Minuet in G, bars 1-8");
  await stand.sees("#debrief", /today.*bars 1-8/s);

  await stand.follow("Minuet in G, bars 1-8", "#plan");
  await stand.sees("#passage", "Bars 1–8");
});

test("without the engraver, bars are a strip and the page says how to get notation", async (t) => {
  const stand = new Stand(t, { hasEngraver: false }).practiseMinuet();
  await stand.open("/live");
  await stand.play("1-7");
  await stand.sees(".bars [data-mark=current]", "7");
  await stand.sees("#roll canvas");
  await stand.sees("#no-engraver", "pianolog setup engraver");

  await stand.page.goto(stand.server.url("/songs/1"));
  await stand.tap(/^3$/, ".bars");
  await stand.sees("#story h2", "Bar 3");
  await stand.page.goto(stand.server.url("/takes/1/notation"));
  await stand.sees("#sheet img.roll");
});

test("a page connects again by itself after a restart, and is still signed in", async (t) => {
  const stand = new Stand(t);
  const page = await stand.open("/");
  assert.ok(!page.url().includes("token"));
  assert.equal(await page.evaluate(() => document.cookie), "");
  assert.equal(await stand.server.stop(), 0);
  await stand.sees("#status", "Reconnecting");
  stand.run("log", "--minutes", "7");
  await stand.serve(undefined, new URL(page.url()).host);
  await stand.sees("#status", "Listening");
  await stand.sees(".ring b", "7");
});

test("the demonstration plays a take, and leaves the log alone", async (t) => {
  const stand = await new Stand(t).serve(["--demo"]);
  await stand.open("/live");
  await stand.sees(".is-engraved g[data-mark=current]");
  await stand.follow("Today", "#tabs");
  await stand.sees("#plan li", "Minuet in G");
  assert.deepEqual(stand.column("SELECT count(*) FROM songs"), [0]);
});
