// A log in a temporary folder, with a stand on it and a browser that looks at it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";

import { Server, launchChromium } from "../../tools/driver.js";

const BINARY = resolve(process.env.PIANOLOG ?? "target/debug/pianolog");
/** Only a test that is going to fail waits this long. */
const GIVE_UP_MS = Number(process.env.GIVE_UP_MS ?? 90000);

export const MINUET = resolve("examples/songs/minuet-in-g.musicxml");
export const SCALES = resolve("examples/practice/2026-03-02 18.30.00.mid");
export const IN_PIECES = resolve("examples/practice/2026-03-04 18.15.00.mid");
export const RUN_THROUGH = resolve("examples/practice/2026-03-09 19.00.00.mid");

const browser = await launchChromium();
after(() => browser.close());

export class Stand {
  /** The test fails if a script does, or if the page asks for anything from elsewhere. */
  constructor(test, { hasEngraver = true } = {}) {
    this.folder = mkdtempSync(join(tmpdir(), "pianolog-test-"));
    // It is about noon in this zone, so the day does not end under a test.
    const hours = new Date().getUTCHours() - 12;
    this.env = { ...process.env, PIANOLOG_DB: this.path("log.db"), XDG_DATA_HOME: this.folder, TZ: `NOON${hours}` };
    if (!hasEngraver) this.env.XDG_CACHE_HOME = this.folder;
    this.faults = [];
    test.after(async () => {
      await this.page?.context().close();
      await this.server?.stop();
      rmSync(this.folder, { recursive: true });
      assert.deepEqual(this.faults, []);
    });
  }

  path(name) {
    return join(this.folder, name);
  }

  write(name, content) {
    writeFileSync(this.path(name), content);
    return this.path(name);
  }

  run(...words) {
    return execFileSync(BINARY, words, { env: this.env, cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** The values of the first column of a query. */
  column(sql) {
    return JSON.parse(this.run("query", sql, "--format", "json")).map((row) => Object.values(row)[0]);
  }

  /** Adds the minuet, and a stumbling practice of it on each of the last three days. */
  practiseMinuet() {
    this.run("song", "add", MINUET);
    for (const days of [3, 2, 1]) this.run("import", IN_PIECES, "--again", "--at", `${days} days ago`);
    return this;
  }

  async serve(options = ["--device", "-"], listen = "127.0.0.1:0") {
    this.server = await new Server(BINARY, ["--listen", listen, ...options], this.env).started();
    return this;
  }

  async open(path, viewport = { width: 1024, height: 768 }) {
    if (!this.server) await this.serve();
    const page = (this.page = await browser.newPage({ viewport }));
    page.setDefaultTimeout(GIVE_UP_MS);
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (said) => /Content Security/.test(said.text()) && this.faults.push(said.text()));
    const own = new URL(this.server.address).origin;
    page.on("request", (request) => new URL(request.url()).origin === own || this.faults.push(request.url()));
    await page.goto(this.server.url(path));
    await page.locator("#status:not(:empty)").waitFor();
    return page;
  }

  tap(name, within = "body") {
    const part = this.page.locator(within);
    return part.getByRole("button", { name }).or(part.getByRole("link", { name })).first().click();
  }

  /** Taps something that leads to another page, and waits until that is ready. */
  async follow(name, within = "body") {
    await Promise.all([this.page.waitForEvent("load"), this.tap(name, within)]);
    await this.page.locator("#status:not(:empty)").waitFor();
  }

  /** Taps the shading of a bar in the notation, counted from 1. */
  tapBar(number) {
    return this.page.locator(`.is-engraved [data-bar="${number - 1}"] > .shade`).click({ position: { x: 12, y: 4 }, force: true });
  }

  sees(selector, hasText) {
    return this.page.locator(selector, { hasText }).first().waitFor();
  }

  /** Plays bars of the first song, briskly. `change` may spoil them first. */
  async play(bars, { hands = "both", change = (tones) => tones } = {}) {
    await this.server.play(change(await this.server.tones(`song=1&bars=${bars}&hands=${hands}&tempo=240`)));
  }
}
