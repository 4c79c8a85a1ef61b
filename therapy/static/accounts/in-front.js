/**
 * The session on screen ("in front"), which is exempt from the idle lock while she works with the child.
 *
 * A session comes to the front only on an unlocked device, and leaves it when any other page or
 * the cover is shown. This tab remembers it through a reload, and a cookie tells the server.
 */
import * as storage from "../site/storage.js";
import * as clock from "../sync/clock.js";
import { settings } from "./cover.js";
import { cookie, recall, remember, setCookie } from "./memory.js";

const COOKIE = "deftdeck_in_front";
const KEY = "deftdeck-in-front";
// therapy/accounts/views/idle_lock.py has these two as well.
const UNPLANNED_MINUTES = 60;
const OVERRUN_MINUTES = 30;

const onScreen = document.getElementById("screen") && location.pathname.split("/")[2];
const leadsToAGame = ["play-setup", "play-access"].includes(settings.route) && !document.getElementById("held");
const idleMs = () => Number(recall("minutes")) * 60_000;

/** Times are on the server's clock. @type {{id: string, due: number, touched: number} | null} */
let front = null;
/** Until when this screen's session is exempt with no touch. */
let due = 0;

function keep(next) {
  front = next;
  storage.keep("sessionStorage", KEY, front);
  if (!document.hidden) setCookie(COOKIE, front?.id ?? "");
}

export const leaveFront = () => keep(null);

/** For a page that has just been shown. Another may have been shown since this one last was. */
export function arrive() {
  front = storage.recall("sessionStorage", KEY);
  const isStill = front?.id === cookie(COOKIE) && (front.id === onScreen || leadsToAGame);
  if (!isStill) leaveFront();
}

/** @returns {string} the id of the session that is exempt from the lock on this page, if there is one */
export function exemptSession() {
  if (!front || (document.hidden && cookie(COOKIE) !== front.id)) return "";
  if (clock.now() > Math.max(front.due, front.touched + idleMs())) return "";
  // A page in a window beside this one may have cleared it.
  if (!document.hidden) setCookie(COOKIE, front.id);
  return front.id;
}

/** Only for an unlocked device. */
export function comeToFront() {
  if (onScreen && !front && !document.hidden) keep({ id: onScreen, due, touched: clock.now() });
}

export function touchFront() {
  if (front) keep({ ...front, touched: clock.now() });
}

/** Follows the session screen's session, and calls back before each change is painted. */
export async function followSession(onChange) {
  if (!onScreen) return;
  const { state } = await import("../sessions/state.js");
  const update = () => {
    if (!state.now) return;
    const { running, started_at, ended_at, planned_minutes } = state.now.session;
    due = running ? started_at + ((planned_minutes ?? UNPLANNED_MINUTES) + OVERRUN_MINUTES) * 60_000 : ended_at + idleMs();
    // From the session's own time to the server's, which may have jumped.
    due += clock.serverError() - clock.offsetIn(state.now);
    if (front && front.due !== due) keep({ ...front, due });
    if (running) remember("session", location.pathname);
    else if (recall("session") === location.pathname) remember("session", "");
    onChange();
  };
  state.addEventListener("change", update);
  update();
}
