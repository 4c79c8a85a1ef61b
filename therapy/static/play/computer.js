/**
 * Keeps the computer's timers. The server says what each of its seats plans to do; the wait runs on
 * the game's clock from the move that led to the plan, so time spent on the network is part of it.
 *
 * @typedef {import("./table.js").Action} Action
 * @typedef {{action: Action, delay_ms: number}} Plan
 */
const RETRY_MS = 400;

export class Computer {
  /** @type {{key: string, action: Action, due: number}[]} */
  #waits = [];
  /** Moves that the server has not answered, and so its plans do not know of. @type {Action[]} */
  #unanswered = [];
  #movedAt;
  #timer = 0;
  #clock;
  #player;

  /** @param {{perform: (action: Action) => void, stands: (action: Action) => boolean}} player */
  constructor(clock, player) {
    this.#clock = clock;
    this.#player = player;
    this.#movedAt = clock.at();
  }

  /**
   * @param {{plans: Plan[], view: {version: number}}} confirmed
   * @param {Action[]} unanswered without people's slips, or steady tapping would stall the computer
   */
  follow({ plans, view }, unanswered) {
    const answered = this.#unanswered.filter(({ version }) => version < view.version);
    this.#movedAt = Math.max(this.#movedAt, ...answered.map(({ at }) => at));
    this.#unanswered = unanswered;
    const running = this.#waits.filter(({ action }) => !answered.some(({ seat }) => seat === action.seat));
    this.#waits = plans.map((plan) => {
      const key = JSON.stringify(plan);
      return running.find((each) => each.key === key) ?? { key, action: plan.action, due: this.#movedAt + plan.delay_ms };
    });
    this.setTimer();
  }

  /** Call it whenever the clock stops or starts. */
  setTimer() {
    clearTimeout(this.#timer);
    const [next] = this.#waits
      .filter(({ action }) => !this.#unanswered.length || this.#player.stands(action))
      .sort((a, b) => a.due - b.due);
    if (next && this.#clock.running) this.#timer = setTimeout(() => this.#act(next), next.due - this.#clock.at());
  }

  #act(wait) {
    // A board may not be ready for it, as while Snap gathers calls.
    wait.due = this.#clock.at() + RETRY_MS;
    this.#player.perform(wait.action);
    this.setTimer();
  }
}
