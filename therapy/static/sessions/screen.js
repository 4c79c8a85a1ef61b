/** The session screen's frame: the name, the clock, pause and end, undo, and which view shows. */
import { part, setText, showText, word } from "../site/dom.js";
import { outbox } from "../sync/outbox.js";
import { later } from "./later.js";
import { showLog } from "./log-view.js";
import { stopTimers, undo, undoable } from "./logging.js";
import "./on-screen.js";
import { openSheet } from "./sheets.js";
import { state } from "./state.js";
import { endsBeforeStart, wallClock } from "./times.js";
import { clockText } from "./wording.js";

const UNDO_END_MS = 15 * 60_000;
const LOOK_FOR_SERVER_MS = 5000;

const wrapUpScript = later(import("./wrap-up.js"));
/** The module, once she has first gone there. */
let wrapUp = null;
let wrapUpIsMissing = false;

const screen = document.getElementById("screen");
const header = screen.querySelector(".screen-top");
const footer = part(screen, "bottom");

const isForgotten = ({ session, forgotten_after } = state.now) => session.running && state.time - session.started_at > forgotten_after;
/** It is hers to close, and nobody is with the child any more. */
const needsRealEnd = ({ session, visits } = state.now) =>
  session.is_mine ? isForgotten() : session.running && session.may_end && visits.some((visit) => visit.may_sign);
/** Its note is its whole screen, unless something was logged before it became one: she may need to undo that. */
const isConsult = ({ session, visits } = state.now) =>
  session.service === "consultation" && !wrapUpIsMissing && !visits.some((visit) => visit.taps.length);
const inWrapUp = () => isConsult() || location.hash === "#wrap-up" || (location.hash !== "#log" && !state.now.session.running);

const nextSignButton = () => [...screen.querySelectorAll('[data-part="sign"]')].find((button) => button.offsetParent);

function render() {
  if (!state.now) return;
  const { session, visits } = state.now;
  const kept = visits.filter((visit) => !visit.removed);
  const name = kept.length > 1 ? word("group", { count: kept.length }) : (kept[0] ?? visits[0]).name;
  setText(part(header, "name"), session.is_practice ? word("practice", { name }) : isConsult() ? word("consult", { name }) : name);
  screen.classList.toggle("is-consult", isConsult());
  screen.classList.toggle("is-paused", session.paused);
  part(header, "running").hidden = !session.running;
  part(header, "pause").hidden = !session.may_change;
  part(header, "end").hidden = !session.may_end;
  part(header, "pause").classList.toggle("primary", session.paused);
  part(header, "end").classList.toggle("primary", !session.paused);
  setText(part(header, "pause"), word(session.paused ? "resume" : "pause"));
  const justEnded = session.ended_at !== null && state.time - session.ended_at < UNDO_END_MS;
  part(header, "reopen").hidden = !justEnded || !session.may_change || visits.some((visit) => visit.locked);
  showClock();
  for (const notice of screen.querySelectorAll('[data-part="whose"]')) showText(notice, whoseText());

  const wrappingUp = inWrapUp();
  part(screen, "unloaded").hidden = true;
  part(screen, "no-server").hidden = state.isLive && !outbox.trouble;
  part(screen, "log").hidden = wrappingUp;
  part(screen, "wrap-up").hidden = !wrappingUp || !wrapUp;
  if (!wrappingUp) showLog();
  else if (wrapUp) wrapUp.showWrapUp();
  else loadWrapUp();

  const latest = undoable();
  footer.hidden = false;
  part(footer, "undo").disabled = !latest;
  setText(part(footer, "undo-what"), latest?.text ?? "");
  part(footer, "to-log").hidden = !wrappingUp || isConsult();
  part(footer, "to-wrap-up").hidden = wrappingUp;
  part(footer, "done").hidden = !wrappingUp || session.running;
  const unsigned = wrappingUp && Boolean(nextSignButton());
  part(footer, "to-sign").hidden = !unsigned;
  part(footer, "done").classList.toggle("primary", !unsigned);
}

async function loadWrapUp() {
  const module = await wrapUpScript();
  if (wrapUp || !inWrapUp()) return;
  [wrapUp, wrapUpIsMissing] = [module, !module];
  show(wrapUp ? "wrap-up" : "log");
}

function whoseText() {
  const { session, visits } = state.now;
  const open = visits.filter((visit) => !visit.locked);
  if (session.is_mine || !open.length) return "";
  const right = ["sign", "correct"].find((each) => open.some((visit) => visit[`may_${each}`])) ?? "log";
  return word(`may-${right}`, { name: session.therapist });
}

function showClock() {
  const { started_at, ended_at, date, pauses, running, paused } = state.now.session;
  const now = state.time;
  const pausedFor = pauses.reduce((sum, [start, end]) => sum + (end ?? now) - start, 0);
  const time = clockText(Math.max(0, now - started_at - pausedFor) / 1000);
  const over = now - ended_at < UNDO_END_MS ? word("ended") : date;
  setText(part(header, "clock"), !running ? over : paused ? word("paused", { time }) : time);
}

function show(view) {
  history.replaceState(null, "", `#${view}`);
  scrollTo(0, 0);
  render();
  // The button that led here is gone, and the keyboard's place with it.
  part(screen, view).focus({ preventScroll: true });
  // The drafted note and the minutes are the server's to work out.
  if (view === "wrap-up") state.settle();
}

function askRealEnd() {
  const { session, visits } = state.now;
  const lastTap = visits.flatMap((visit) => visit.taps.map((tap) => tap.at)).sort((a, b) => a - b).at(-1);
  const since = word("still-running", { time: state.wallTime(session.started_at), date: session.date });
  const sheet = openSheet("real-end-sheet", lastTap ? `${since} ${word("last-tap", { time: state.wallTime(lastTap) })}` : since);
  const form = sheet.querySelector("form");
  form.onsubmit = async (event) => {
    event.preventDefault();
    const entry = { type: "end", session: session.id, real_end: form.elements.end.value };
    const began = wallClock(session.started_at, state.now.time_zone).time;
    const slip = entry.real_end ? endsBeforeStart(began, entry.real_end) && "end-before-start" : "needs-time";
    const { reason } = slip ? { reason: word(slip) } : await state.ask(entry, { about: word("session") });
    showText(part(form, "problem"), reason ?? "");
    if (reason) return;
    sheet.close();
    show("wrap-up");
  };
}

function sendForSession(fields) {
  const what = word(`about-${fields.paused === false ? "resume" : fields.type}`);
  state.send({ session: state.now.session.id, ...fields }, `${state.now.visits.map((visit) => visit.label).join(", ")}: ${what}`);
}

part(header, "pause").onclick = () => {
  const paused = !state.now.session.paused;
  if (paused && !isForgotten()) stopTimers();
  sendForSession({ type: "pause", paused });
};
part(header, "end").onclick = () => {
  if (isForgotten() || !state.now.session.is_mine) return askRealEnd();
  stopTimers();
  sendForSession({ type: "end" });
  // "Undo end" appears where her finger is; the second half of a double tap must miss it.
  part(header, "reopen").disabled = true;
  setTimeout(() => (part(header, "reopen").disabled = false), 700);
  show("wrap-up");
};
part(header, "reopen").onclick = () => {
  sendForSession({ type: "reopen" });
  show("log");
  state.settle();
};
part(footer, "undo").onclick = () => {
  undo();
  if (inWrapUp()) state.settle();
};
// It only brings Sign into view, one Tab away: signing cannot be undone, and this spot gets double taps.
part(footer, "to-sign").onclick = () => {
  const button = nextSignButton();
  button?.parentElement.focus({ preventScroll: true });
  button?.scrollIntoView({ block: "end" });
};
part(screen, "log").addEventListener("click", ({ target }) => {
  if (!state.now.session.paused || !target.closest(".log-button")) return;
  // She is logging with the clock stopped, which loses minutes if she has forgotten it.
  part(header, "pause").animate({ outline: ["8px solid #e8a33d", "0 solid #e8a33d"] }, { duration: 500, iterations: 2 });
});
for (const view of ["log", "wrap-up"]) {
  part(footer, `to-${view}`).onclick = (event) => {
    event.preventDefault();
    show(view);
  };
}

// A browser clicks whatever is under a finger as it lifts, even if that was not there as it landed.
let landed = null;
const controlAt = ({ clientX, clientY }) => document.elementFromPoint(clientX, clientY)?.closest("button, a, summary");
addEventListener("pointerdown", (event) => (landed = { event, control: controlAt(event) }), true);
addEventListener("pointercancel", () => (landed = null), true);
addEventListener("click", (event) => {
  if (event.detail === 0) return;
  const isStray = landed && controlAt(landed.event) !== landed.control;
  landed = null;
  if (!isStray) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

let wasStuck = false;
outbox.addEventListener("change", () => {
  if (wasStuck && !outbox.trouble) state.refresh();
  const changed = wasStuck !== Boolean(outbox.trouble);
  wasStuck = Boolean(outbox.trouble);
  if (changed) render();
});
state.addEventListener("change", render);
addEventListener("hashchange", render);
document.addEventListener("visibilitychange", () => document.hidden || state.settle());
setInterval(() => {
  if (!state.now) return;
  const timing = state.now.visits.some((visit) => visit.results.some((result) => result.timer));
  if (timing && !inWrapUp()) showLog();
  showClock();
}, 500);

setInterval(() => state.isLive || outbox.trouble || state.refresh(), LOOK_FOR_SERVER_MS);

const leftOver = await outbox.ready;
await state.open();
part(screen, "unloaded").hidden = Boolean(state.now);
if (leftOver.length) state.settle();
if (state.now && needsRealEnd()) askRealEnd();
