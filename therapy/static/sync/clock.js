/**
 * The server's time, as well as this device can tell it, even when its own clock is wrong or is
 * changed while there is no network.
 *
 * The device's time is cut into stretches, in each of which its clock ran steadily and so was
 * wrong by one amount. A step back between two is undone at once. A step forward looks just like
 * sleep, so it is only noted; the server's next answer shows whether it was real.
 *
 * @typedef {{id: number, error: number, gap: number, checked?: boolean}} Stretch
 * @typedef {{stretch: number, error: number}} Stamp
 */
const KEY = "deftdeck-clock";
const SLACK_MS = 2000;
const MOST_STRETCHES = 200;

/** Shared by every tab. @type {{seen: number, stretches: Stretch[]}} */
let record = { seen: Date.now(), stretches: [{ id: 0, error: 0, gap: 0 }] };
/** This page's last reading of both clocks. */
let last = null;

function save() {
  try {
    localStorage.setItem(KEY, JSON.stringify(record));
  } catch {
    // With no storage, this page still keeps its own time.
  }
}

/** @returns {Stretch} the one that the device is in now */
function read() {
  try {
    record = JSON.parse(localStorage.getItem(KEY)) ?? record;
  } catch {
    // As in save().
  }
  const [wall, steady] = [Date.now(), performance.now()];
  let stretch = record.stretches.at(-1);
  const gap = last?.id === stretch.id ? wall - last.wall - (steady - last.steady) : wall - record.seen;
  const isNew = Math.abs(gap) > SLACK_MS;
  if (isNew) {
    stretch = { id: stretch.id + 1, error: stretch.error - Math.round(Math.min(gap, 0)), gap };
    record.stretches = [...record.stretches.slice(-MOST_STRETCHES), stretch];
  }
  last = { id: stretch.id, wall, steady };
  if (isNew || wall - record.seen > SLACK_MS / 4) {
    record.seen = wall;
    save();
  }
  return stretch;
}

/** Use it in place of Date.now(). */
export const now = () => read().error + Date.now();

/** Keep it with a time from `now`, to have that time corrected later. @returns {Stamp} */
export function stamp() {
  const { id, error } = read();
  return { stretch: id, error };
}

/** A time from `now`, in the light of what the server has said since. @param {Stamp} [stamped] */
export function corrected(time, stamped) {
  const stretch = record.stretches.find(({ id }) => id === stamped?.stretch);
  return stretch ? time + stretch.error - stamped.error : time;
}

/** Whether the clock may have been changed since then, unknown to us. @param {Stamp} [stamped] */
export function isInDoubt(stamped) {
  const { id, checked } = read();
  return Boolean(stamped) && stamped.stretch !== id && !checked;
}

/**
 * @param {number} serverTime from an answer that has just arrived
 * @param {number} askedAt performance.now() when the request left
 */
export function check(serverTime, askedAt) {
  const surprise = serverTime - now();
  const { stretches } = record;
  // An answer that was slow to come says little about the time.
  if (Math.abs(surprise) > performance.now() - askedAt + SLACK_MS) {
    for (const stretch of stretches.slice(whereItChanged(surprise))) stretch.error += surprise;
  }
  stretches.at(-1).checked = true;
  save();
}

/** The first stretch that is wrong by `surprise`: the one after the gap that best explains it. */
function whereItChanged(surprise) {
  const { stretches } = record;
  const lastChecked = stretches.findLastIndex(({ checked }) => checked);
  if (lastChecked < 0) return 0;
  const since = stretches.slice(lastChecked + 1).reverse();
  const couldHideIt = ({ gap }) => (surprise < 0 ? gap >= -surprise - 2 * SLACK_MS : gap < 0);
  const [likeliest = stretches.at(-1)] = since.filter(couldHideIt).sort((a, b) => a.gap - b.gap);
  return stretches.indexOf(likeliest);
}
