// The screens that show and change the log: Song, Takes, Piano and Add.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync, readFileSync, readSync, utimesSync } from "node:fs";
import { test } from "node:test";

import { IN_PIECES, MINUET, RUN_THROUGH, SCALES, Stand } from "./stand.js";

/** Counts the notes that the browser is told to sound. */
const countTones = (page) =>
  page.evaluate(() => {
    const start = OscillatorNode.prototype.start;
    window.tones = 0;
    OscillatorNode.prototype.start = function (time) {
      window.tones++;
      start.call(this, time);
    };
  });

test("Song colours trouble, tells a bar's story, plays it, and takes a goal and a dismissal", async (t) => {
  const stand = new Stand(t).practiseMinuet();
  const rows = JSON.parse(stand.run("report", "bars", "--song", "1", "--format", "json"));
  const troubled = rows.filter((row) => row.trouble).map((row) => Number(row.bar)).sort((one, other) => one - other);
  assert.ok(troubled.length > 0);
  const page = await stand.open("/songs/1");
  const coloured = () =>
    page.locator("g[data-mark=shaky], g[data-mark=bad]").evaluateAll((bars) => bars.map((bar) => +bar.dataset.bar + 1));
  await stand.sees(".is-engraved g[data-mark=shaky], .is-engraved g[data-mark=bad]");
  assert.deepEqual(await coloured(), troubled);
  await stand.sees(".note[data-mark]");
  await page.getByText("Progress", { exact: true }).click();
  await stand.sees("#progress .strip");
  await stand.tap(String(troubled[1]), "#progress");
  await stand.sees("#story h2", `Bar ${troubled[1]}`);

  await stand.tapBar(troubled[0]);
  await stand.sees("#story", new RegExp(`Bar ${troubled[0]}.*yesterday`, "s"));
  for (const go of ["First go", "Latest go"]) {
    await countTones(page);
    await stand.tap(go, "#story");
    await page.waitForFunction(() => window.tones > 2);
    await stand.tap("■ Stop");
  }
  await page.getByText("Set a goal for it").click();
  await page.locator("#story [name=tempo]").fill("96");
  await stand.tap("Set the goal", "#story");
  await stand.sees("#progress", `Goal, bar ${troubled[0]}: reach ♩=96 on 3 days`);

  await stand.tap("It is right as I play it");
  await stand.sees("#story", "You have called it right");
  await stand.tap("Close");
  assert.deepEqual(await coloured(), troubled.slice(1));
  await stand.tap("Undo", "#toast");
  await stand.sees(`g[data-bar="${troubled[0] - 1}"]:is([data-mark=shaky], [data-mark=bad])`);
});

test("Takes plays a take here and on the piano, and marks, cuts, reassigns and removes it", async (t) => {
  const stand = new Stand(t);
  stand.run("player", "add", "Pupil");
  stand.run("import", SCALES);
  execFileSync("mkfifo", [stand.path("piano")]);
  const piano = openSync(stand.path("piano"), constants.O_RDWR | constants.O_NONBLOCK);
  t.after(() => closeSync(piano));
  await stand.serve(["--device", "-", "--play-to", stand.path("piano")]);
  const page = await stand.open("/takes");
  await page.waitForFunction(() => document.querySelector("img.roll").naturalWidth > 0);
  await stand.follow("Free playing");

  await countTones(page);
  await stand.tap("▶︎ Hear");
  await page.waitForFunction(() => window.tones > 2);
  await stand.tap("■ Stop");
  await stand.tap("Hear, on the piano");
  await stand.sees("#hush");
  await page.waitForTimeout(1000);
  await stand.tap("■ Stop");
  await page.locator("#hush").waitFor({ state: "hidden" });
  const sent = Buffer.alloc(4096);
  const first = Buffer.from([0x90, stand.column("SELECT key FROM notes ORDER BY seq")[0]]);
  assert.ok(sent.subarray(0, readSync(piano, sent)).includes(first));

  await page.locator(".reel").click({ position: { x: 300, y: 50 } });
  await page.getByPlaceholder("A name").fill("An idea");
  await page.keyboard.press("Enter");
  await stand.sees("#toast", "Marked");
  const presses = stand.column("SELECT count(*) FROM notes");
  await stand.follow("Cut in two at");
  assert.deepEqual([stand.column("SELECT count(*) FROM performances"), stand.column("SELECT count(*) FROM notes")], [[2], presses]);
  assert.equal(await page.getByLabel("Its name").inputValue(), "An idea");
  await page.getByLabel("Its name").fill("A better one");
  await stand.tap("Save");
  await stand.sees("#toast", "new name");
  assert.match(stand.run("mark", "list"), /A better one/);

  await stand.follow("Free playing");
  await page.getByLabel("Player").selectOption("Pupil");
  await stand.follow("Change");
  await stand.sees("#about", "Pupil");
  await stand.follow("Remove the take");
  assert.deepEqual(stand.column("SELECT count(*) FROM performances"), [1]);
  await stand.tap("Undo", "#toast");
  await stand.sees("#takes .card", "Pupil");
  assert.deepEqual(stand.column("SELECT count(*) FROM notes"), presses);
});

test("a take's notation is corrected with a tap, and printed", async (t) => {
  const stand = new Stand(t);
  stand.run("import", RUN_THROUGH);
  const page = await stand.open("/takes/1");
  const bars = async () => (await stand.sees(".is-engraved")) ?? page.locator("g.measure").count();
  await stand.follow("Notation");
  await stand.follow("3/4");
  const inThree = await bars();
  await stand.sees("#corrections", "of 3/4");
  await stand.follow("Twice as long");
  assert.ok((await bars()) > 1.8 * inThree);
  await stand.follow("As first read");
  await stand.follow("2/4");
  await stand.follow(/^1$/);
  await stand.sees("#corrections", /of 2\/4.*after an upbeat/);
  await bars();

  await page.evaluate(() => (window.print = () => (document.body.dataset.printed = document.querySelector(".pages svg").viewBox.baseVal.width)));
  await stand.tap("Print");
  await stand.sees('body[data-printed="2100"]');
  assert.deepEqual(stand.column("SELECT count(*) FROM quantisations"), [0]);
});

test("a piece that keeps coming back is offered, and named", async (t) => {
  const stand = new Stand(t);
  for (const days of [4, 3, 2, 1]) stand.run("import", RUN_THROUGH, "--again", "--at", `${days} days ago`);
  const page = await stand.open("/");
  await stand.follow("Name it");
  await stand.sees(".card", /on 4 days.*G major/s);
  await page.getByLabel("Its title").fill("Menuett");
  await stand.follow(/^Add$/, "main");
  await stand.sees(".empty", "No piece recurs");
  assert.deepEqual(stand.column("SELECT title FROM songs"), ["Menuett"]);
});

test("Piano shows the wear and travel of a period, and logs a service", async (t) => {
  const stand = new Stand(t);
  stand.run("import", SCALES, "--at", "40 days ago");
  stand.run("import", RUN_THROUGH, "--at", "2 days ago");
  const page = await stand.open("/piano");
  const shown = () =>
    page.locator("#keyboard td:nth-child(2)").evaluateAll((cells) => cells.reduce((sum, cell) => sum + Number(cell.textContent), 0));
  const presses = stand.column("SELECT count(*) FROM notes GROUP BY performance_id");
  assert.equal(await shown(), presses[0] + presses[1]);
  await stand.sees("#hands svg");
  await stand.follow("Week");
  assert.equal(await shown(), presses[1]);
  await stand.follow("Today", "main");
  await stand.sees(".empty", "No keys were pressed");

  await page.getByText("Log a tuning").click();
  await page.getByLabel("Kind").selectOption("regulation");
  await page.getByLabel("Keys").fill("nonsense");
  await stand.tap("Log it");
  await stand.sees("#toast.error", "nonsense");
  await page.getByLabel("Keys").fill("C4-C5");
  await stand.tap("Log it");
  await stand.sees("#service .facts", /regulation.*C4/s);
});

test("Add takes a score, a recording, a diary and a pupil's log, and says what the commands say", async (t) => {
  const [stand, pupil] = [new Stand(t), new Stand(t)];
  pupil.run("log", "--minutes", "25");
  const page = await stand.open("/add");
  const add = (...files) => page.locator("[type=file]").setInputFiles(files);
  const undated = stand.write("take.mid", readFileSync(IN_PIECES));
  utimesSync(undated, new Date("2025-05-05T12:00:00Z"), new Date("2025-05-05T12:00:00Z"));
  await add(undated);
  await stand.sees("#said", /take.mid: Imported 1 performance \(id 1\) from 1 file.*modification time/s);
  assert.match(stand.run("performance", "list"), /2025-05-0[45]|[45] May 2025/);

  await add(stand.write("junk.mid", "no music"), stand.write("diary.csv", "date,minutes\n03/04/2025,20\n"), MINUET);
  await stand.sees("#said", "Added song 1: Minuet in G");
  await stand.sees("#said .error", "junk.mid: ");
  await stand.sees("#said .error", "diary.csv: ");
  assert.doesNotMatch(await page.innerText("#said"), /--|pianolog-/);
  await stand.tap("Look for the new songs");
  await stand.sees("#said", "Looked through 1 performance");
  assert.match(stand.run("performance", "list"), /Minuet in G/);

  await page.getByText("Say more about them").click();
  await page.getByLabel("A diary's dates").selectOption("dmy");
  await add(stand.path("diary.csv"));
  await stand.sees("#said", "diary.csv: Imported 1 performance");
  await page.getByLabel("A log is from").fill("Pupil");
  await add(pupil.path("log.db"));
  await stand.sees("#said", "log.db: added 1 performance (Pupil on");
  await stand.sees("#studio .player", /Pupil.*25/s);
  await stand.sees("#worklist");
  await page.getByLabel("The name").fill("Teacher");
  await stand.tap("Rename whoever is playing");
  await stand.sees("#studio .player", "Teacher");
});

test("the timer and typed minutes need no piano", async (t) => {
  const stand = new Stand(t);
  stand.run("start", "--at", "5 hours ago");
  await stand.serve(["--device", stand.path("no such piano")]);
  await stand.open("/add");
  await stand.sees("#status", "No piano");
  await stand.sees("#timer", "Was it forgotten?");
  await stand.tap("30 min", "#timer");
  await stand.sees("#toast", /Logged.*30 min/);
  await stand.sees("#timer button", "Start");
  await stand.page.getByLabel("The name").fill("Half typed");
  await stand.tap("10 min", "#minutes-typed");
  await stand.sees("#toast", /Logged.*10 min/);
  await stand.tap("Start", "#timer");
  await stand.sees("#timer .clock", /^0:\d\d$/);
  assert.equal(await stand.page.getByLabel("The name").inputValue(), "Half typed");
  await stand.follow("Today", "#tabs");
  await stand.sees(".ring b", "40");
  await stand.tap("Cancel");
  await stand.sees("#toast", "nothing was logged");
});

test("titles and scores stay text, and no screen is wider than a phone", async (t) => {
  const stand = new Stand(t);
  const markup = `<img src=x onerror="alert(1)"></svg><script>alert(2)</script>${"W".repeat(60)}`;
  const escaped = markup.replaceAll("<", "&lt;").replaceAll('"', "&quot;");
  const words = `<direction id="toast"><direction-type><words>${escaped}</words></direction-type></direction>`;
  const score = readFileSync(MINUET, "utf8").replace(/<measure[^>]*>/, (tag) => tag + words).replace('<measure number="2"', '<measure number="&lt;i&gt;2"');
  stand.run("song", "add", stand.write("odd.musicxml", score), "--title", markup, "--composer", markup);
  stand.run("player", "edit", "default", "--name", markup);
  stand.run("player", "add", "Pupil");
  stand.run("piano", "add", markup);
  stand.run("import", IN_PIECES, "--at", "yesterday");
  stand.run("mark", "add", markup, "--performance", "1");
  const page = await stand.open("/", { width: 360, height: 740 });
  page.on("dialog", (dialog) => stand.faults.push(dialog.message()));
  for (const path of ["/", "/live", "/practise", "/practise?song=1", "/songs", "/takes", "/takes/1", "/takes/1/notation", "/piano", "/add", "/songs/1"]) {
    await page.goto(stand.server.url(path));
    if (/song=|songs\/|notation/.test(path)) await stand.sees(".is-engraved");
    assert.equal(await page.locator("img[src=x], main script, [onerror]").count(), 0, path);
    assert.equal(await page.locator("#toast").count(), 1, path);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${path} scrolls sideways`);
  }
  assert.equal(await page.innerText("h1"), markup);
  await stand.sees(".pages", "<script>alert(2)</script>");
  await stand.tapBar(2);
  await stand.sees("#story h2", "Bar <i>2");
});

test("every screen of an empty log says what to do", async (t) => {
  const stand = new Stand(t);
  const page = await stand.open("/");
  for (const path of ["/", "/live", "/practise", "/songs", "/takes", "/discover", "/piano", "/songs/9"]) {
    await page.goto(stand.server.url(path));
    await stand.sees(".empty:visible");
    assert.ok(await page.locator(".empty a[href^='/']").count(), path);
  }
});
