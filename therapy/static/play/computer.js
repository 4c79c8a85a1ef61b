/**
 * Keeps the computer's timers. The server says what each of its seats plans to do; the wait runs on
 * the game's clock from the move that led to the plan, so time spent on the network is part of it.
 *
 * @typedef {import("./table.js").Action} Action
 * @typedef {{action: Action, delay_ms: number}} Plan
 */
import { catchUp, isWaiting } from "./answer.js";

const RETRY_MS = 400;

const isSame = (expected, move) => Object.keys(expected).every((key) => key === "at" || expected[key] === move[key]);

export class Computer {
  /** @type {{key: string, action: Action, due: number}[]} */
  #waits = [];
  /** Moves that the plans do not know of. @type {Action[]} */
  #unforeseen = [];
  #counted = new WeakSet();
  #movedAt;
  #timer = 0;
  #clock;
  #player;

  /** @param {{perform: (action: Action) => void, stands: (action: Action) => boolean, allowance: () => number}} player */
  constructor(clock, player) {
    this.#clock = clock;
    this.#player = player;
    this.#movedAt = clock.at();
  }

  /**
   * @param {import("./table.js").State} confirmed
   * @param {Action[]} moves those not yet answered, less people's slips: steady tapping must not stall it
   */
  follow(confirmed, moves) {
    const { forecast, view } = confirmed;
    let foreseen = 0;
    while (moves[foreseen] && forecast[foreseen] && isSame(forecast[foreseen].after, moves[foreseen])) foreseen += 1;
    const { plans } = forecast[foreseen - 1] ?? confirmed;
    const known = [...this.#unforeseen.filter(({ version }) => version < view.version), ...moves.slice(0, foreseen)];
    const news = known.filter((move) => !this.#counted.has(move));
    for (const move of news) this.#counted.add(move);
    this.#movedAt = Math.max(this.#movedAt, ...news.map(({ at }) => at));
    this.#unforeseen = moves.slice(foreseen);
    const running = this.#waits.filter(({ action }) => !news.some(({ seat }) => seat === action.seat));
    this.#waits = plans.map((plan) => {
      const key = JSON.stringify(plan);
      const due = this.#movedAt + plan.delay_ms + this.#player.allowance();
      return running.find((each) => each.key === key) ?? { key, action: plan.action, due };
    });
    this.setTimer();
  }

  /** Call it whenever the clock stops or starts. */
  setTimer() {
    clearTimeout(this.#timer);
    const [next] = this.#waits
      .filter(({ action }) => !this.#unforeseen.length || this.#player.stands(action))
      .sort((a, b) => a.due - b.due);
    if (next && this.#clock.running) this.#timer = setTimeout(() => this.#act(next), next.due - this.#clock.at());
  }

  #act(wait) {
    if (isWaiting()) {
      // A person moved first, which may change the plan.
      catchUp();
      return this.setTimer();
    }
    // A board may not be ready for it, as while Snap gathers calls.
    wait.due = this.#clock.at() + RETRY_MS;
    this.#player.perform(wait.action);
    this.setTimer();
  }
}
