/**
 * Decides when to cover the page. The server keeps the lock, and its cookie expires when the
 * screen locks. With no server, the device goes by the last touch that it saw itself.
 */
import { putAway } from "../offline/signed-out.js";
import { requestJson } from "../site/network.js";
import { isShell, OWNER_KEY, owner } from "../sync/owner.js";
import { readAll } from "../sync/store.js";
import { cover, holder, isCovered, settings, uncover } from "./cover.js";
import { arrive, comeToFront, followSession, leaveFront, exemptSession, touchFront } from "./in-front.js";
import { cookie, recall, remember, setCookie } from "./memory.js";

const ACTIVE = settings.cookie;
const TELL_EVERY_MS = 30_000;
const ASK_EVERY_MS = 10_000;

const held = document.getElementById("held");
let toldAt = Date.now();
let askedAt = 0;
let isLeaving = false;
/** @type {"idle" | "signed_out" | "offline"} */
let why = held && isShell ? "signed_out" : "idle";

if (!isShell) remember("minutes", settings.minutes);

const isOpen = () => cookie(ACTIVE).startsWith(`${holder}.`);
const isIdleHere = () => Date.now() - Number(recall("touched") ?? 0) > Number(recall("minutes")) * 60_000;
const inUse = (session) => (session ? `${settings.inUse}?session=${session}` : settings.inUse);

function check() {
  if (isLeaving) return;
  if (cookie(ACTIVE) && !isOpen()) return giveWay();
  // She may have typed it again since, so a sign-in in another tab does not send it.
  if (held && isShell) return show();
  if (isOpen()) {
    if (held || isCovered()) goOn();
    return comeToFront();
  }
  if (held || why === "signed_out" || (isIdleHere() && !exemptSession())) show();
  else if (!isCovered()) comeToFront();
  return ask();
}

function show() {
  if (!isCovered()) {
    // Whatever is opened next, with or without the server, is locked too.
    if (!document.hidden) remember("touched", 0);
    leaveFront();
  }
  cover(why, goOn);
}

async function ask() {
  if (document.hidden || Date.now() - askedAt < ASK_EVERY_MS) return;
  const asked = (askedAt = Date.now());
  const session = exemptSession();
  // The server cannot judge a session until it has its start and her latest taps.
  const isBehind = session && (await readAll())?.some((item) => item.user === holder && isNews(item));
  const response = await requestJson(inUse(session)).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (isOpen() || isLeaving || askedAt !== asked || answer?.error === "child_mode") return;
  if (answer?.user === holder) {
    if (!session) goOn();
  } else if (answer?.error === "idle") {
    why = "idle";
    if (!isBehind) show();
  } else if (why !== "signed_out") why = "offline";
  if (isCovered()) show();
}

const isNews = ({ refused, entry }) => !refused || entry.type === "start";

function goOn() {
  if (owner().user !== holder) dispatchEvent(new Event("signed-in-again"));
  remember("touched", Date.now());
  askedAt = toldAt = Date.now();
  why = "idle";
  if (!held) {
    uncover();
    return comeToFront();
  }
  isLeaving = true;
  if (settings.method !== "POST") return location.reload();
  renewToken(held);
  return HTMLFormElement.prototype.submit.call(held);
}

function onSignedOut() {
  why = "signed_out";
  setCookie(ACTIVE, "");
  show();
}

/** Someone else is signed in. The page is fetched again as theirs, with nothing that was typed. */
async function giveWay() {
  if (isLeaving) return;
  isLeaving = true;
  document.body.hidden = true;
  if (isShell && owner().user === holder) await putAway();
  history.replaceState(null, "");
  location.replace(held ? "/" : location.pathname + location.search);
}

function noteUse() {
  const [open, session] = [isOpen(), exemptSession()];
  if (isCovered()) return;
  if (session || open) touchFront();
  if (open || !isIdleHere()) remember("touched", Date.now());
  if (!(open || session) || Date.now() - toldAt < TELL_EVERY_MS) return;
  toldAt = Date.now();
  requestJson(inUse(session), {}).catch(() => {});
}

/** Signing in again, here or in another tab, changes the token. The form still names its user. */
function renewToken(form) {
  const field = form.elements.csrfmiddlewaretoken;
  if (field && cookie("csrftoken")) field.value = cookie("csrftoken");
}

function onShown() {
  if (!document.hidden) arrive();
  check();
}

addEventListener("storage", ({ key }) => {
  if (key !== OWNER_KEY || (owner().user ?? "") === holder) return;
  if (owner().user) giveWay();
  else onSignedOut();
});

if (holder) {
  // On Back, a browser fills a page in with what was typed there, whoever typed it.
  if (!isShell && (history.state?.user ?? holder) !== holder) giveWay();
  // Not on a page that answered a POST, or a reload would become a GET. Its form names her anyway.
  else if (settings.method === "GET") history.replaceState({ ...history.state, user: holder }, "");
  if (isOpen() && !isShell) remember("touched", Date.now());
  // After the touch has been answered, so that it costs a tap nothing.
  for (const use of ["pointerup", "keyup", "input", "wheel"]) addEventListener(use, () => setTimeout(noteUse), { capture: true, passive: true });
  addEventListener("signed-out", onSignedOut);
  addEventListener("other-user", giveWay);
  addEventListener("pageshow", ({ persisted }) => persisted && onShown());
  document.addEventListener("visibilitychange", onShown);
  addEventListener("submit", ({ target }) => renewToken(target), { capture: true });
  addEventListener("htmx:configRequest", ({ detail }) => {
    detail.headers["Deftdeck-User"] = holder;
    if (detail.parameters.csrfmiddlewaretoken) detail.parameters.csrfmiddlewaretoken = cookie("csrftoken");
  });
  setInterval(check, 1000);
  arrive();
  check();
  followSession(check);
}
