/**
 * How each action was made: where, along what path, and when the thing it answers was shown.
 * It only watches, so a board need do nothing but call `trace.shown`. See docs/play-measures.md.
 *
 * @typedef {object} Touch times are on the game's clock, and places are in CSS pixels
 * @property {number} seat
 * @property {"tap" | "drag" | "key" | "drop"} how a drop is a drag that made no action
 * @property {number} at
 * @property {number | null} shown
 * @property {boolean} paused whether a pause or a reload fell between `shown` and `at`
 * @property {number[][]} path
 * @property {number[] | null} target the middle of the control that it ended on
 * @property {number[]} screen
 * @property {number} angle how far the seat is turned, clockwise
 */
import { keep, recall } from "../site/storage.js";

const CONTROL = "[data-source], [data-place], [data-press]";
// Shorter steps are touchscreen jitter.
const STEP_PX = 8;
const MOST_POINTS = 80;
const MOST_DROPS = 30;
const REMEMBERED = 40;
const SAME_TOUCH_MS = 60;

const shows = [];
const breaks = [];
const gestures = [];
const fingers = new Map();
let table, clock, storageKey;
let drops = [];

export const trace = {
  /**
   * Call it as the board paints something to react to: for one seat, or with none given, for all.
   * @param {number} [seat]
   * @returns {{at: number}} its time on the game's clock, made exact in the frame that paints it
   */
  shown(seat) {
    const show = { seat, at: clock?.at() ?? 0, stamp: performance.now() };
    remember(shows, show);
    requestAnimationFrame(() => {
      Object.assign(show, { at: clock.at(), stamp: performance.now() });
      if (!clock.running) breaks.push(show.at);
    });
    return show;
  },

  /** The rest is for table.js. */
  attach(parts) {
    ({ table, clock, storageKey } = parts);
    setDrops(recall("sessionStorage", storageKey) ?? []);
    addEventListener("pointerdown", press, true);
    addEventListener("pointermove", follow, true);
    addEventListener("pointerup", lift, true);
    addEventListener("pointercancel", (event) => fingers.delete(event.pointerId), true);
    addEventListener("click", keyClick, true);
  },

  /** The first card was covered until now, so the wait for Ready is no pause. */
  begun() {
    breaks.length = 0;
  },

  paused() {
    if (breaks.at(-1) !== clock.at()) breaks.push(clock.at());
  },

  /** @returns {Touch[]} the drops since the last action, then this one's own touches */
  take(action, stamp) {
    const touches = drops;
    setDrops([]);
    try {
      if (action.calls) touches.push(...action.calls.map(ofCall));
      else if (stamp !== undefined) touches.push(ofStamp(action.seat, stamp));
    } catch (error) {
      console.warn(error); // the move matters more than its trace
    }
    return touches.filter(Boolean);
  },

  get drops() {
    return drops;
  },
};

function ofStamp(seat, stamp) {
  const gesture =
    gestures.findLast(({ down, up }) => down.stamp === stamp || up?.stamp === stamp) ??
    gestures.findLast(({ down }) => down.stamp <= stamp);
  if (!gesture) return null;
  const { at } = [gesture.down, gesture.up].find((moment) => moment?.stamp === stamp) ?? { at: clock.at(stamp) };
  const show = shows.findLast((each) => (each.seat ?? seat) === seat && each.stamp <= stamp);
  return describe(gesture, { seat, at, shown: show?.at ?? null });
}

/** Calls that race are sent together, each with its own times. */
function ofCall({ seat, at, shown_at: shownAt }) {
  if (table.players[seat].player === "computer") return null;
  const own = gestures.filter((each) => (each.seat ?? seat) === seat);
  const gesture = own.findLast(({ down }) => down.at <= at + SAME_TOUCH_MS);
  return gesture && describe(gesture, { seat, at, shown: shownAt ?? null });
}

function describe(gesture, { seat, at, shown, how = gesture.how }) {
  const { path, target, screen } = gesture;
  const every = Math.ceil(path.length / MOST_POINTS);
  return {
    seat,
    how,
    at,
    shown,
    paused: shown !== null && breaks.some((time) => shown <= time && time <= at),
    path: how === "tap" ? [path[0]] : path.filter((_, index) => index % every === 0 || index === path.length - 1),
    target,
    screen,
    angle: Number(table.element.querySelector(`[data-seat="${seat}"]`)?.dataset.angle ?? 0),
  };
}

function begin(event, control, how, point) {
  const screen = [innerWidth, innerHeight];
  const gesture = { how, control, seat: seatOf(control), down: momentOf(event), path: [point], target: middleOf(control), screen };
  remember(gestures, gesture);
  return gesture;
}

function press(event) {
  const control = event.target.closest?.(CONTROL);
  if (control) fingers.set(event.pointerId, begin(event, control, "tap", pointOf(event)));
}

function keyClick(event) {
  const control = event.target.closest?.(CONTROL);
  if (control && event.detail === 0 && !event.pointerType) begin(event, control, "key", middleOf(control));
}

function follow(event) {
  const path = fingers.get(event.pointerId)?.path;
  if (!path) return;
  const [x, y] = path.at(-1);
  if (Math.hypot(event.clientX - x, event.clientY - y) >= STEP_PX) path.push(pointOf(event));
}

/** Runs before hands.js, whose classes still say what is being carried and where it would land. */
function lift(event) {
  const gesture = fingers.get(event.pointerId);
  if (!gesture) return;
  fingers.delete(event.pointerId);
  gesture.up = momentOf(event);
  if (!gesture.control.matches(".lifted")) return;
  const under = document.elementFromPoint(event.clientX, event.clientY);
  // Another player may be carrying a card too.
  const isOwn = (each) => gesture.seat === undefined || (seatOf(each) ?? gesture.seat) === gesture.seat;
  const place = under?.closest(".hovered") ?? [...table.element.querySelectorAll(".hovered")].find(isOwn) ?? null;
  if (!place && gesture.control.contains(under)) return;
  gesture.path.push(pointOf(event));
  Object.assign(gesture, { how: "drag", target: place && middleOf(place) });
  const seat = gesture.seat ?? whoseDrop();
  if (place || seat === undefined || !clock.running) return;
  setDrops([...drops, describe(gesture, { seat, at: gesture.up.at, shown: null, how: "drop" })].slice(-MOST_DROPS));
}

/** A shared card is with whoever's turn it is, or else with the only person playing. */
function whoseDrop() {
  const people = table.players.flatMap(({ player }, seat) => (player === "computer" ? [] : [seat]));
  return people.find((seat) => people.length === 1 || seat === table.state.view.turn);
}

function setDrops(list) {
  drops = list;
  keep("sessionStorage", storageKey, list);
}

function remember(list, item) {
  if (list.push(item) > REMEMBERED) list.shift();
}

const momentOf = (event) => ({ stamp: event.timeStamp, at: clock.at(event.timeStamp) });
const pointOf = (event) => [Math.round(event.clientX), Math.round(event.clientY)];

function seatOf(element) {
  const seat = element.closest("[data-seat]")?.dataset.seat;
  return seat && Number(seat);
}

function middleOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [Math.round(left + width / 2), Math.round(top + height / 2)];
}
