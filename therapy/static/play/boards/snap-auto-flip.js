/** A child with one switch needs it for the call, so their cards flip by themselves. */
import { options } from "../access/options.js";
import { catchUp } from "../answer.js";
import { table } from "../table.js";

// The wait is the same with a match showing, or it would give the match away.
const LOOK_MS = 1000;
const TICK_MS = 100;

/** @param {(seat: number) => void} flip */
export function flipForOneSwitch(flip) {
  if (!options.some(({ method }) => method === "one_switch")) return;
  let [seen, since] = ["", 0];
  setInterval(() => {
    catchUp();
    const { turn, seats } = table.state.view;
    const now = `${turn} ${seats.map(({ up }) => up)}`;
    if (now !== seen) [seen, since] = [now, table.now()];
    const own = options[turn];
    if (own?.method === "one_switch" && table.now() - since >= LOOK_MS + own.scan_ms + own.hold_ms) flip(turn);
  }, TICK_MS);
}
