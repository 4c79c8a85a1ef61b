/** The game's own clock: milliseconds of play since the deal. It stops for any reason to pause. */
import { GAME_CLOCK, lastOfGame } from "../offline/pin.js";
import { keep } from "../site/storage.js";

const KEEP_MS = 1000;

export class Clock {
  #reasons = new Set(["ready"]);
  #since = performance.now();
  #before;
  #game;

  /** The server knows only the time of the last move, so the device keeps the time since. */
  constructor(game, playedMs) {
    const kept = lastOfGame().clock;
    this.#game = game;
    this.#before = Math.max(playedMs, kept?.game === game ? kept.ms : 0);
    setInterval(() => this.running && this.#keep(), KEEP_MS);
    addEventListener("pagehide", () => this.running && this.#keep());
  }

  get running() {
    return this.#reasons.size === 0;
  }

  /** @param {number} stamp an event's timeStamp */
  at(stamp = performance.now()) {
    return Math.round(this.#before + (this.running ? Math.max(0, stamp - this.#since) : 0));
  }

  /** @param {string} reason @param {boolean} applies */
  hold(reason, applies) {
    const [wasRunning, at] = [this.running, this.at()];
    if (applies) this.#reasons.add(reason);
    else this.#reasons.delete(reason);
    // Move the origin only on a stop or start, or a queued touch would get the wrong time.
    if (this.running === wasRunning) return;
    this.#before = at;
    this.#since = performance.now();
    this.#keep();
  }

  #keep() {
    keep("localStorage", GAME_CLOCK, { game: this.#game, ms: this.at() });
  }
}
