/**
 * A clock that runs steadily, even when the device's own is changed with no network or the server's
 * jumps. Entries are timed by it, and so are lengths. How far the server is from it is kept apart.
 *
 * A "stretch" (a stored name) is the time between two jumps of the device's clock. Within one, the
 * clock is wrong by a constant `error`. A jump back is corrected at once. A jump forward looks just
 * like sleep, so it is only noted; the server's next answer shows which of the two it was.
 *
 * @typedef {{id: number, error: number, gap: number, checked?: boolean}} Stretch
 * @typedef {{stretch: number, error: number}} Stamp
 */
import { keep, recall } from "../site/storage.js";
import { newId } from "../site/network.js";

const KEY = "deftdeck-clock";
const SLACK_MS = 2000;
const MOST_STRETCHES = 200;
const LONGEST_TIMER_SECONDS = 86400;

/** Shared by every tab. @type {{seen: number, stretches: Stretch[], id?: string, server?: number, booted?: number}} */
let record = { seen: Date.now(), stretches: [{ id: 0, error: 0, gap: 0 }] };
/** This page's last reading of both clocks. */
let last = null;
/** performance.now() when this page last found itself in a new stretch. */
let brokeAt = 0;

const save = () => keep("localStorage", KEY, record);

/** @returns {Stretch} the one that the device is in now */
function read() {
  record = recall("localStorage", KEY) ?? record;
  const [wall, ticks] = [Date.now(), performance.now()];
  let stretch = record.stretches.at(-1);
  const gap = last?.id === stretch.id ? wall - last.wall - (ticks - last.ticks) : wall - record.seen;
  const isNew = Math.abs(gap) > SLACK_MS;
  if (isNew) {
    stretch = { id: stretch.id + 1, error: stretch.error - Math.round(Math.min(gap, 0)), gap };
    record.stretches = [...record.stretches.slice(-MOST_STRETCHES), stretch];
  }
  if (last && last.id !== stretch.id) brokeAt = ticks;
  last = { id: stretch.id, wall, ticks };
  if (isNew || !record.id || wall - record.seen > SLACK_MS / 4) {
    record.seen = wall;
    record.id ??= newId();
    save();
  }
  return stretch;
}

/** The time to give an entry. */
export const steady = () => read().error + Date.now();

/** What to add to `steady` to get the server's time. */
export const serverError = () => record.server ?? 0;

/** The server's time. Use it in place of Date.now(). */
export const now = () => steady() + serverError();

/** What a batch says of this clock. */
export const report = () => ({ sent_at: steady(), clock: record.id, clock_error: serverError() });

/** What to add to `steady` to get a session's own time. See sync/clocks.py. */
export const offsetIn = ({ clocks, clock_shift = 0 }) => clocks?.[report().clock] ?? serverError() - clock_shift;

/** Keep it with a time from `steady`, to have that time corrected later. @returns {Stamp} */
export function stamp() {
  const { id, error } = read();
  return { stretch: id, error };
}

/** A time from `steady`, in the light of what the server has said since. @param {Stamp} [stamped] */
export function corrected(time, stamped) {
  const stretch = record.stretches.find(({ id }) => id === stamped?.stretch);
  return stretch ? time + stretch.error - stamped.error : time;
}

/** The whole seconds between two times. */
export const timerLength = (start, stop) => Math.min(Math.max(0, Math.round((stop - start) / 1000)), LONGEST_TIMER_SECONDS);

/** Whether the device's clock may have been changed since the server last answered. */
export const isInDoubt = () => !read().checked;

/**
 * @param {{now: number, booted?: number}} answer the server's clock, from an answer that has just arrived
 * @param {number} askedAt performance.now() when the request left
 */
export function check(answer, askedAt) {
  const surprise = answer.now - now();
  // The device may have slept with this answer on its way.
  if (brokeAt > askedAt) return;
  const { stretches } = record;
  // An answer that was slow to come says little about the time.
  const doubt = performance.now() - askedAt + SLACK_MS;
  if (Math.abs(surprise) > doubt) {
    const from = whereItChanged(surprise, answer.booted - record.booted, doubt);
    if (from) for (const stretch of stretches.slice(stretches.indexOf(from))) stretch.error += surprise;
    else record.server = serverError() + surprise;
  }
  // A jump that a slow answer hid is still to be explained.
  if (Math.abs(surprise) > doubt || Math.abs(surprise) <= SLACK_MS) record.booted = answer.booted;
  record.booted ??= answer.booted;
  stretches.at(-1).checked = true;
  save();
}

/**
 * The first stretch that is wrong by `surprise`: the one after the gap that best explains it.
 * None, if it was the server's clock that jumped.
 * @param {number} serverMoved how far the server's own clock says that it jumped; NaN if unknown
 */
function whereItChanged(surprise, serverMoved, doubt) {
  const { stretches } = record;
  const lastChecked = stretches.findLastIndex(({ checked }) => checked);
  if (lastChecked < 0 || Math.abs(serverMoved - surprise) <= doubt) return undefined;
  const since = stretches.slice(lastChecked + 1).reverse();
  const couldHideIt = ({ gap }) => (surprise < 0 ? gap >= -surprise - 2 * SLACK_MS : gap < 0);
  const [likeliest] = since.filter(couldHideIt).sort((a, b) => a.gap - b.gap);
  return likeliest ?? (Math.abs(serverMoved) <= SLACK_MS ? stretches.at(-1) : undefined);
}
