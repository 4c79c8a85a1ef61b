/** Gives any board the children's access options. See docs/access.md. */
import "./steady.js";
import { attachArrows } from "../arrows.js";
import { options } from "./options.js";

// What one step is taken to cost where no scan sets the time.
const STEP_MS = { two_switch: 1000, keyboard: 400 };

/** @param {HTMLElement} board once it is painted */
export function attachAccess(board) {
  for (const seat of board.querySelectorAll("[data-seat]")) {
    seat.dataset.hand = options[seat.dataset.seat].left_handed ? "left" : "right";
  }
  attachArrows(board);
  if (options.some(({ keys }) => keys.length)) import("./switches.js").then(({ attachSwitches }) => attachSwitches());
}

/**
 * How much longer the computer waits in a race, so that the slowest way to answer has time.
 * @param {number} steps how many choices a child may have to pass to make one move
 */
export function allowanceMs(steps) {
  const needs = ({ method, scan_ms: scanMs, hold_ms: holdMs }) => {
    const presses = method === "two_switch" ? steps : Math.min(steps, 2);
    return steps * (method === "one_switch" ? scanMs : (STEP_MS[method] ?? 0)) + presses * holdMs;
  };
  return Math.max(...options.map(needs));
}
