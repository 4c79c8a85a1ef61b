/**
 * Decides when to cover the page. The server keeps the lock, and its cookie expires as the lock
 * falls. With no server, the device goes by the last touch that it saw itself.
 */
import { requestJson } from "../site/network.js";
import { isShell, user } from "../sync/owner.js";
import { cover, isCovered, settings, uncover } from "./cover.js";
import { cookie, recall, remember } from "./memory.js";

const TELL_EVERY_MS = 30_000;
const ASK_EVERY_MS = 10_000;
const FILLING_MS = 1500;
const LEADS_TO_A_GAME = ["play-setup", "play-access"];

const held = document.getElementById("held");
const screen = document.getElementById("screen");
let toldAt = Date.now();
let askedAt = 0;
/** Until then, the session screen may not yet know that its session is running. */
let filledBy = Infinity;
addEventListener("load", () => (filledBy = Date.now() + FILLING_MS));
let why = held && !document.body.dataset.user ? "signed_out" : "idle";

if (!isShell) remember("minutes", settings.minutes);

const isOpen = () => cookie("deftdeck_active").startsWith(`${user}.`);
const isIdleHere = () => Date.now() - Number(recall("touched") ?? 0) > Number(recall("minutes")) * 60_000;

function isInSession() {
  if (!screen) return LEADS_TO_A_GAME.includes(settings.route) && !held;
  const isRunning = Boolean(screen.querySelector('[data-part="running"]:not([hidden])'));
  if (isRunning) remember("session", location.pathname);
  else if (Date.now() < filledBy) return true;
  else if (recall("session") === location.pathname) remember("session", "");
  return isRunning;
}

function check() {
  // Nobody knows whose form this is, so a sign-in in another tab must not send it.
  if (held && isShell) return show();
  if (held && isOpen()) return goOn();
  if (!held && (isInSession() || isOpen())) return uncover();
  if (held || isIdleHere()) show();
  return ask();
}

const show = () => cover(why, goOn);

async function ask() {
  if (document.hidden || Date.now() - askedAt < ASK_EVERY_MS) return;
  askedAt = Date.now();
  const response = await requestJson(settings.inUse).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (isOpen() || answer?.error === "child_mode") return;
  if (answer?.user === user) return goOn();
  why = answer?.user ? "signed_out" : ["idle", "signed_out"].find((each) => each === answer?.error) ?? "offline";
  if (isCovered() || (why !== "offline" && !isInSession())) show();
}

function goOn() {
  remember("touched", Date.now());
  askedAt = toldAt = Date.now();
  why = "idle";
  if (!held) return uncover();
  clearInterval(ticking);
  if (held.dataset.method !== "POST") return location.reload();
  renewToken(held);
  return HTMLFormElement.prototype.submit.call(held);
}

function noteUse() {
  const open = isOpen();
  if (isCovered() || (!open && isIdleHere())) return;
  remember("touched", Date.now());
  if (!open || Date.now() - toldAt < TELL_EVERY_MS) return;
  toldAt = Date.now();
  requestJson(settings.inUse, {}).catch(() => {});
}

/** Signing in again, here or in another tab, changes the token. */
function renewToken(form) {
  const field = form.elements.csrfmiddlewaretoken;
  if (field && cookie("csrftoken")) field.value = cookie("csrftoken");
}

const ticking = (user || held) && setInterval(check, 1000);
if (ticking) {
  if (isOpen() && !isShell) remember("touched", Date.now());
  // After the touch has been answered, so that it costs a tap nothing.
  for (const use of ["pointerup", "keyup", "input", "wheel"]) addEventListener(use, () => setTimeout(noteUse), { capture: true, passive: true });
  addEventListener("pageshow", check);
  document.addEventListener("visibilitychange", check);
  addEventListener("submit", ({ target }) => renewToken(target), { capture: true });
  addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.parameters.csrfmiddlewaretoken) detail.parameters.csrfmiddlewaretoken = cookie("csrftoken");
  });
  check();
}
