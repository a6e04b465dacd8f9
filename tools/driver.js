// Runs `pianolog serve`, plays to it through a pipe, and looks at it in Chromium. The stand's tests
// and its benchmark share this.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

/** @typedef {[number, number, number, number]} Tone Its start and end in seconds, its key and its velocity. */

/** @returns {Promise<import("playwright-core").Browser>} */
export function launchChromium() {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** @returns {number} Milliseconds on a clock that the browser shares. */
export function now() {
  return performance.timeOrigin + performance.now();
}

export class Server {
  #child;
  /** The first line that it printed, with the token. */
  address = "";

  /** @param {string} binary @param {string[]} options @param {NodeJS.ProcessEnv} env */
  constructor(binary, options, env) {
    this.#child = spawn(binary, ["serve", ...options], { env, stdio: ["pipe", "pipe", "ignore"] });
  }

  /** @returns {Promise<this>} */
  async started() {
    const failure = once(this.#child, "exit").then(() => [""]);
    [this.address] = await Promise.race([once(createInterface(this.#child.stdout), "line"), failure]);
    if (!this.address) throw new Error("pianolog serve did not start");
    return this;
  }

  /** @param {string} path @returns {string} */
  url(path) {
    const url = new URL(path, this.address);
    url.searchParams.set("token", new URL(this.address).searchParams.get("token") ?? "");
    return url.href;
  }

  /** @param {string} query What to hear, as the stand's forms say it. @returns {Promise<Tone[]>} */
  async tones(query) {
    return /** @type {Promise<Tone[]>} */ ((await fetch(this.url(`/part/tones?${query}`))).json());
  }

  /** @param {Tone[]} tones @returns {Promise<number[]>} When each key went down. */
  async play(tones) {
    const messages = tones.flatMap(([start, end, key, velocity]) => [
      { time: start, bytes: [0x90, key, velocity] },
      { time: Math.max(start, end - 0.01), bytes: [0x80, key, 0] },
    ]);
    const [began, pressed] = [now(), /** @type {number[]} */ ([])];
    for (const { time, bytes } of messages.sort((one, other) => one.time - other.time)) {
      const wait = began + 1000 * time - now();
      if (wait > 0) await sleep(wait);
      if (bytes[0] === 0x90) pressed.push(now());
      this.#child.stdin.write(Uint8Array.from(bytes));
    }
    return pressed;
  }

  /** @returns {Promise<number | null>} Its exit code. */
  async stop() {
    if (this.#child.exitCode === null && this.#child.kill("SIGINT")) await once(this.#child, "exit");
    return this.#child.exitCode;
  }
}
