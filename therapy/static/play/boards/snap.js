import { part, word } from "../../site/dom.js";
import { answer, isWaiting } from "../answer.js";
import { onPress } from "../press.js";
import { scoreBoard } from "../scores.js";
import { seatRound } from "../seating.js";
import { showMe } from "../show-me.js";
import { run, table } from "../table.js";
import { trace } from "../trace.js";
import { flipForOneSwitch } from "./snap-auto-flip.js";
import { CallWindow } from "./snap-calls.js";
import { judge, predict } from "./snap-predict.js";
import { announce, paintTable, scene, seats, showFlip, showOutOfTurn, showPress, showRuling, tell } from "./snap-show.js";

const DOUBLE_TAP_MS = 600;
const TICK_MS = 250;
const calls = new CallWindow(sendCalls);
const lastFlip = seats.map(() => -Infinity);
const lastCall = seats.map(() => -Infinity);
/** By a flip's number: the frame that showed its card. @type {Map<number, {at: number}>} */
const shown = new Map();
// The flip that made the latest match: a late call is timed from it too.
let lastMatch;
const isPlaying = () => !table.state.view.over && !table.state.view.ending;

function paint({ view, preview }) {
  lastMatch = preview.steps?.[0].match?.flip ?? lastMatch;
  paintTable(view);
  if (!shown.has(view.flips)) shown.set(view.flips, trace.shown());
}

function flip(seat, stamp) {
  const { turn } = table.state.view;
  const doubled = stamp - lastFlip[seat] < DOUBLE_TAP_MS && seat !== turn;
  if (stamp !== undefined) lastFlip[seat] = stamp;
  // While calls are being gathered, a flip would cover the cards that they were made on.
  if (!isPlaying() || calls.open || doubled || turn === null) return;
  const result = table.act({ kind: "flip", seat }, stamp);
  if (!isPlaying()) return;
  if (result === "right") showFlip(seat);
  else if (result) showOutOfTurn(seat);
}

function call(seat, stamp) {
  const { view, preview } = table.state;
  if (!isPlaying() || view.seats[seat].out) return;
  const [at, { match }] = [table.now(stamp), preview.steps[0]];
  const doubled = !match && at - lastCall[seat] < DOUBLE_TAP_MS;
  lastCall[seat] = at;
  showPress(seat);
  if (doubled) return;
  // Its window has been judged and sent, so the server would refuse it.
  const missedItsWindow = !match && view.late_until !== null && at <= view.late_until - preview.late_ms + view.tie_ms;
  if (missedItsWindow) return tell(seat, word("late"));
  calls.add({ seat, at, shown_at: shown.get(match?.flip ?? lastMatch)?.at });
}

function sendCalls(gathered) {
  const before = table.state;
  if (!isPlaying() || !table.act({ kind: "calls", seat: gathered[0].seat, calls: gathered })) return;
  for (const ruling of judge(before, gathered)) showRuling(ruling, before.view);
}

/** The computer's call still stands if only flips have come since, and have left its match on top. */
function stands({ kind }, confirmed) {
  const flipOf = ({ preview }) => preview.steps?.[0].match?.flip;
  return kind === "call" && flipOf(confirmed) !== undefined && flipOf(table.state) === flipOf(confirmed);
}

function keepTime(limit) {
  const timer = part(table.element, "timer");
  timer.hidden = false;
  const ticking = setInterval(() => {
    if (table.state.view.over) return clearInterval(ticking);
    const left = Math.max(0, 1 - table.now() / limit);
    // A step too small to see would still cost a frame.
    timer.firstElementChild.style.scale = `${left.toFixed(3)} 1`;
    if (!left && isPlaying() && !calls.open && !isWaiting() && table.act({ kind: "time_up", seat: 0 })) announce(word("time-up"));
  }, TICK_MS);
}

seats.forEach((seat, number) => {
  onPress(part(seat, "flip"), (event) => answer(event, () => flip(number, event.timeStamp)), { atOnce: true });
  onPress(part(seat, "call"), (event) => call(number, event.timeStamp), { atOnce: true });
});
seatRound(part(table.element, "table"), seats);
if (table.state.view.ends_at !== null) keepTime(table.state.view.ends_at);
flipForOneSwitch(flip);
showMe(scene);
run({
  raceSteps: 1,
  paint,
  predict,
  stands,
  perform: ({ kind, seat }) => (kind === "flip" ? flip(seat) : call(seat)),
  results: ({ outcome }) => scoreBoard(table.players, outcome, String),
});
