/**
 * Each seat's access options, and whose a control is.
 * @typedef {{method: string, keys: string[], scan_ms: number, hold_ms: number, repeat_ms: number,
 *   left_handed: boolean}} Options
 */
const { card_scale: cardScale, seats } = JSON.parse(document.getElementById("access").textContent);
const { players } = JSON.parse(document.getElementById("game").textContent);
const board = document.getElementById("board");
const people = players.flatMap(({ player }, seat) => (player === "computer" ? [] : [seat]));

document.documentElement.style.setProperty("--card-scale", cardScale);

/** @type {Options[]} by seat */
export const options = seats;
export { cardScale };

/** A control outside any seat is shared: it belongs to the only person, or to whoever's turn it is. */
export function seatOf(control) {
  const own = control.closest("[data-seat]")?.dataset.seat;
  if (own !== undefined) return Number(own);
  if (people.length === 1) return people[0];
  return board.dataset.turn ? Number(board.dataset.turn) : null;
}

/** @returns {Options | undefined} */
export const optionsFor = (control) => options[seatOf(control)];
