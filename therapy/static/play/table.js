/**
 * Runs any board. The child sees the server's latest state, with the unanswered actions
 * played on top; so a touch is answered at once, and a refusal rolls back by itself.
 *
 * @typedef {{view: any, preview: any, plans: object[], forecast: object[], played_ms: number}} State
 * @typedef {{kind: string, seat: number} & Record<string, any>} Action
 * @typedef {object} Board
 * @property {(state: State) => void} paint runs again at each answer from the server, so it must leave
 *   alone what is unchanged: `toggleAttribute` does, and setting `hidden` does not
 * @property {(state: State, action: Action) => boolean} predict changes the state as the server
 *   will, using its preview; false for a mistake
 * @property {(action: Action) => void} perform plays the computer's action, with its animation
 * @property {(action: Action, confirmed: State) => boolean} [stands] whether the computer's action
 *   can go ahead although there are moves that its plan did not know of
 * @property {number} [raceSteps] in a race, the most choices that a switch passes to make a move
 * @property {() => void} [begin] shows the first cards, as the clock starts
 * @property {(view: any) => {heading: string, results: Node}} [results]
 */
import { part } from "../site/dom.js";
import { outbox } from "../sync/outbox.js";
import { closeControls } from "./adult.js";
import { allowanceMs, attachAccess } from "./access/index.js";
import { catchUp, isWaiting } from "./answer.js";
import { enterChildMode } from "./child-mode.js";
import { Clock } from "./clock.js";
import { Computer } from "./computer.js";
import { showFinish } from "./finish.js";
import { onPress } from "./press.js";
import { Queue } from "./queue.js";
import { attachStrip } from "./strip.js";
import { trace } from "./trace.js";

// Long enough that the second half of a double tap does not land on a card.
const GO_MS = 300;
const game = JSON.parse(document.getElementById("game").textContent);
const curtains = { ready: document.getElementById("ready"), offline: document.getElementById("offline") };
const ask = document.getElementById("ask");
const clock = new Clock(game.id, game.state.played_ms);
const queue = new Queue(game, {
  onState(state) {
    confirmed = state;
    refresh();
  },
  onNetwork: (working) => hold("offline", !working),
});
/** @type {Board} */
let board;
let confirmed = game.state;
let going = 0;
const computer = new Computer(clock, {
  perform: (action) => board.perform(action),
  allowance: () => allowanceMs(board.raceSteps ?? 0),
  stands: (action) => board.stands?.(action, confirmed) ?? false,
});

export const table = {
  element: document.getElementById("board"),
  /** @type {{name: string, player: "child" | "therapist" | "computer" | "guest"}[]} by seat */
  players: game.players,
  /** @type {State} */
  state: game.state,

  /**
   * @param {Action} action
   * @param {number} [stamp] the timeStamp of the touch
   * @returns {"right" | "mistake" | null} null if the game is not taking actions
   */
  act(action, stamp) {
    if (!clock.running || isEnding()) return null;
    return send(action, stamp) ? "right" : "mistake";
  },

  /** The game's clock: now, or at a touch's timeStamp. */
  now: (stamp) => clock.at(stamp),

  pause,

  /** For a screen reader. */
  say(text) {
    document.getElementById("narrator").textContent = text;
  },
};

trace.attach({ table, clock, storageKey: `${game.actions_url}drops` });

/** @param {Board} painter */
export function run(painter) {
  board = painter;
  enterChildMode({
    onOpen: pause,
    settle: () => Promise.all([queue.pending.length && queue.flush(), outbox.flush()]),
    parting: () => ({ touch: trace.drops }),
  });
  attachStrip(game, pause);
  onPress(part(curtains.ready, "go"), () => {
    clearTimeout(going);
    going = setTimeout(go, GO_MS);
  });
  onPress(part(curtains.ready, "end"), () => {
    send({ kind: "end", seat: 0 });
    hold("ready", false);
  });
  table.element.addEventListener("caught-up", showSettled);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) pause();
    else queue.flush();
  });
  for (const change of ["online", "offline"]) addEventListener(change, () => queue.flush());
  refresh();
  hold("ready", !confirmed.view.over && !isEnding());
  attachAccess(table.element);
  trace.shown();
  if (queue.pending.length) queue.flush();
}

const isEnding = () => queue.pending.some(({ kind }) => kind === "end");

/** Whatever stops the game, only the child's touch on Ready starts it again. */
function pause() {
  clearTimeout(going);
  if (!confirmed.view.over && !isEnding()) hold("ready", true);
}

function go() {
  const first = clock.at() === 0;
  closeControls();
  hold("ready", false);
  if (!first) return;
  trace.begun();
  board.begin?.();
}

function send(action, stamp) {
  queue.add({ ...action, at: clock.at(stamp), version: table.state.view.version, touch: trace.take(action, stamp) });
  return refresh();
}

/** @returns {boolean} whether the newest unanswered action moved anything */
function refresh() {
  const state = structuredClone(confirmed);
  const moves = [];
  let moved = false;
  for (const action of queue.pending) {
    moved = action.kind === "end" || state.view.over || board.predict(state, action);
    if (moved || table.players[action.seat].player === "computer") moves.push(action);
    state.view.version += 1;
  }
  table.state = state;
  board.paint(state);
  table.element.dataset.turn = state.view.turn ?? "";
  table.element.dataset.version = state.view.version;
  showSettled();
  computer.follow(confirmed, moves);
  hold("over", confirmed.view.over);
  if (confirmed.view.over) {
    hold("ready", false);
    showFinish(game, confirmed.view, board);
  }
  return moved;
}

function showSettled() {
  table.element.toggleAttribute("data-settled", !queue.pending.length && !isWaiting());
}

function hold(reason, applies) {
  if (applies && reason !== "over") {
    catchUp();
    table.element.dispatchEvent(new Event("stopping"));
  }
  clock.hold(reason, applies);
  if (applies) trace.paused();
  curtains[reason]?.toggleAttribute("hidden", !applies);
  // Not :has() on the body, which restyles the whole page whenever a card comes or goes.
  ask.toggleAttribute("hidden", !clock.running);
  table.element.toggleAttribute("inert", !clock.running);
  computer.setTimer();
}
