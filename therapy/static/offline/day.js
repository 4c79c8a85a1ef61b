/** Fetches today's children for work with no network, and deletes them when their time is up. */
import { requestJson } from "../site/network.js";
import * as clock from "../sync/clock.js";
import { askToPersist } from "../sync/database.js";
import { isKeeping, isShell, owner } from "../sync/owner.js";
import { forgetDay, keepDay, markSent, readKept } from "./kept.js";

const STALE_AFTER_MS = 30 * 60_000;
const EXPIRY_CHECK_MS = 30_000;

/** Without a service worker no page can open with no network, so nothing is kept for it. */
export const canKeep = "serviceWorker" in navigator;
/** Fires "change" when what is kept has. */
export const keeper = new EventTarget();

/** Resolves once the pages and their files are on the device too. */
export const installed = canKeep ? navigator.serviceWorker.ready : new Promise(() => {});

let refreshing = Promise.resolve();

/**
 * @param {string[]} [chosen] children to keep besides the planned ones; by default, as before
 * @returns {Promise<boolean>} whether the server answered
 */
export const refreshDay = (chosen) => (refreshing = refreshing.then(() => fetchDay(chosen)));

async function fetchDay(chosen) {
  const children = chosen ?? (await readKept())?.day.chosen ?? [];
  const mark = await markSent();
  try {
    const askedAt = performance.now();
    const response = await requestJson(`/offline/day/?${new URLSearchParams(children.map((id) => ["child", id]))}`);
    // She has no PIN, or owes another first step.
    if (response.status === 403) await forgetDay();
    if (!response.ok) return false;
    const day = await response.json();
    clock.check(day, askedAt);
    await keepDay(day, mark);
  } catch {
    return false;
  }
  keeper.dispatchEvent(new Event("change"));
  return true;
}

async function expire() {
  if (!owner().until || owner().until > clock.now()) return;
  await forgetDay();
  keeper.dispatchEvent(new Event("change"));
}

export async function keepUp() {
  if (!canKeep) return;
  // Past its time, or another user's.
  if (!isKeeping()) await forgetDay();
  setInterval(expire, EXPIRY_CHECK_MS);
  document.addEventListener("visibilitychange", expire);
  if (isShell) return;
  // It is refused where the certificate is not trusted; then nothing is fetched either.
  navigator.serviceWorker.register("/service-worker.js").catch(() => {});
  askToPersist();
  await installed;
  const fetchedAt = location.pathname === "/" ? 0 : ((await readKept())?.day.now ?? 0);
  if (clock.now() - fetchedAt > STALE_AFTER_MS) await refreshDay();
}
