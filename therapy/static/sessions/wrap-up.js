/** The wrap-up view: each child's times, results to correct, and note. */
import { NoteEditor } from "../notes/editor.js";
import { showGroup } from "../notes/group.js";
import { showInWrapUp, stillSending } from "../samples/photos.js";
import { fromTemplate, part, setChildren, setText, showList, showText, word } from "../site/dom.js";
import { PATIENCE_MS } from "../site/network.js";
import { correctResult } from "./figures-sheet.js";
import { later } from "./later.js";
import { changeAttendance, openSheet } from "./sheets.js";
import { state } from "./state.js";
import { MEASURES } from "./subjects.js";
import { endsBeforeStart, pausedWithin, wallClock } from "./times.js";
import { isObserved } from "./totals.js";
import { attendanceText, conditionsOf, figureText, isOwnGame, measuresUrl, removalText, scoresText, supportText, titleOf } from "./wording.js";

const view = part(document, "wrap-up");
const details = part(view, "details");
const asPlanned = part(view, "as-planned");
const panels = new Map();

// Saved whenever it changes. Until then it is marked as hers, so that nothing overwrites her typing.
let latestDetails = 0;
/** What the sheet held before her latest change, so that the server stores only that change. */
let shownDetails;
details.oninput = () => (details.dataset.unsaved = "yes");
details.onsubmit = (event) => event.preventDefault();
details.onchange = async () => {
  const { service, place, is_practice } = details.elements;
  const [shown, hers] = [shownDetails, { service: service.value, place: place.value.trim(), is_practice: is_practice.checked }];
  const entry = { type: "details", session: state.now.session.id, ...hers, shown };
  shownDetails = hers;
  const saveNumber = ++latestDetails;
  const { reason } = await state.ask(entry, { about: word("session") });
  if (reason) {
    for (const name in hers) if (hers[name] !== shown[name]) shownDetails = { ...shownDetails, [name]: shown[name] };
    await state.refresh();
  }
  if (saveNumber !== latestDetails) return;
  showText(part(details, "problem"), reason ?? "");
  // If another device changed it too, the sheet shows that value and the reason gives hers.
  const isOvertaken = Object.keys(hers).some((name) => hers[name] !== shown[name] && state.now.session[name] !== shown[name]);
  if (reason && !isOvertaken) return;
  delete details.dataset.unsaved;
  showWrapUp();
};

// Leaving would drop times that she has typed and not saved.
document.addEventListener("click", (event) => {
  if (!event.target.closest("a[href]")) return;
  const form = [...view.querySelectorAll(".times")].find((each) => each.offsetParent && inputsOf(each).some(isEdited));
  if (!form) return;
  event.preventDefault();
  event.stopPropagation();
  showText(part(form, "problem"), word("times-unsaved"));
  form.scrollIntoView({ block: "center" });
}, true);

export function showWrapUp() {
  const { session, visits } = state.now;
  setChildren(part(view, "visits"), visits.map(panel));
  showGroup(visits.map(({ id }) => panels.get(id).editor));
  for (const each of panels.values()) {
    showFolded(each);
    // Once it is in the page and unfolded: a box can only be fitted to its text there.
    each.editor.update();
  }
  asPlanned.hidden = !session.planned || !startedLate().length;
  setText(asPlanned.querySelector("button"), word("use-planned", { times: session.planned?.text }));
  details.hidden = visits.every((visit) => visit.removed);
  setText(part(details, "date"), session.date);
  for (const field of details.elements) field.disabled = !session.may_change || visits.some((visit) => visit.locked);
  if (details.dataset.unsaved) return;
  shownDetails = { service: session.service, place: session.place, is_practice: session.is_practice };
  details.elements.service.value = session.service;
  details.elements.place.value = session.place;
  details.elements.is_practice.checked = session.is_practice;
}

/** The visits whose times are still when she tapped Start, after the planned session was over. */
function startedLate() {
  const { session, visits } = state.now;
  return visits.filter((visit) => !session.running && visit.present && visit.correctable && wall(visit.started_at).time >= session.planned.end);
}

asPlanned.querySelector("button").onclick = () => {
  const { start, end } = state.now.session.planned;
  for (const { id, label, started_at, ended_at } of startedLate()) {
    const shown = { start: wall(started_at).time, end: wall(ended_at).time };
    state.send({ type: "times", participant: id, start, end, shown }, `${word("about-times", { name: label })}, ${start}–${end}`);
  }
  state.settle();
};

function showFolded(panel) {
  const { root, editor } = panel;
  const { visit } = editor;
  const inGroup = editor.shared !== null;
  const mustShow = inGroup && (editor.hasQuestion || inputsOf(part(root, "times")).some(isEdited));
  panel.isUnfolded ||= mustShow;
  root.classList.toggle("brief", inGroup && !panel.isUnfolded);
  Object.assign(part(root, "unfold"), { hidden: !inGroup, disabled: mustShow, ariaExpanded: String(panel.isUnfolded) });
  setText(part(root, "unfold"), word(panel.isUnfolded ? "fold" : "unfold"));
  const hasTimes = inGroup && !part(root, "times").hidden;
  showText(part(root, "when-seen"), hasTimes ? `${state.wallTime(visit.started_at)}–${state.wallTime(visit.ended_at)} · ${word("minutes", { count: visit.minutes })}` : "");
}

function newPanel({ id }) {
  const root = fromTemplate("visit-wrap-up");
  const times = part(root, "times");
  const show = () => {
    showTimes(times, state.visit(id));
    showFolded(panels.get(id));
    editor.update();
  };
  times.oninput = show;
  part(times, "cancel").onclick = () => {
    times.reset();
    show();
  };
  times.onsubmit = async (event) => {
    event.preventDefault();
    const { date } = times.elements;
    const entry = { type: "times", participant: id, date: isEdited(date) ? date.value : undefined };
    const typed = inputsOf(times).map((input) => [input, input.value]);
    if (!(await saveSpan(times, entry, word("about-times", { name: state.visit(id).label })))) return;
    for (const [input, value] of typed) if (input.value === value) input.value = input.defaultValue;
    show();
  };
  part(root, "attendance").onclick = () => changeAttendance(state.visit(id));
  part(root, "bring-back").firstElementChild.onclick = () => {
    const { attendance, makes_up, label } = state.visit(id);
    state.send({ type: "attendance", participant: id, attendance, makes_up }, word("about-bring-back", { name: label }));
    state.settle();
  };
  part(root, "unfold").onclick = () => {
    panels.get(id).isUnfolded = !panels.get(id).isUnfolded;
    showWrapUp();
  };
  const editor = new NoteEditor(id, () => (!times.hidden && inputsOf(times).some(isEdited) ? word("times-unsaved") : stillSending(state.visit(id))));
  part(root, "note").append(editor.element);
  return { root, editor, isUnfolded: false };
}

function panel(visit) {
  if (!panels.has(visit.id)) panels.set(visit.id, newPanel(visit));
  const { root } = panels.get(visit.id);
  root.ariaLabel = visit.name;
  setText(part(root, "name"), visit.name);
  part(root, "name").href = visit.url;
  setText(part(root, "attendance"), attendanceText(visit));
  part(root, "attendance").disabled = !visit.correctable;
  showTimes(part(root, "times"), visit);
  showPauses(part(root, "pauses"), visit);
  showText(part(root, "cautions"), visit.removed ? removalText(visit) : visit.cautions.join("\n"));
  part(root, "bring-back").hidden = !(visit.removed && visit.correctable);
  part(root, "note").hidden = visit.removed;

  const results = visit.present ? visit.results.filter((result) => isObserved(result.totals)) : [];
  showList(part(root, "results"), results.map((result) => [result, visit.correctable]), ([result]) => resultRow(visit, result));
  part(root, "results").hidden = !results.length;
  showText(part(root, "no-results"), visit.present && !visit.locked && !results.length ? word("no-results") : "");
  showInWrapUp(part(root, "photos"), visit);
  return root;
}

const inputsOf = (form) => [...form.querySelectorAll("input")];
/** An input's default is what is stored. */
const isEdited = (input) => input.value !== input.defaultValue;
const wall = (moment) => wallClock(moment, state.now.time_zone);

/** Keeps what she has typed. */
function showStored(input, stored) {
  if (input.defaultValue === stored) return;
  input.value = isEdited(input) ? input.value : stored;
  input.defaultValue = stored;
}

function showTimes(form, visit) {
  const { session } = state.now;
  form.hidden = session.running || visit.minutes === null || !visit.present;
  if (form.hidden) return;
  const stored = { date: session.day ?? wall(session.started_at).day, start: wall(visit.started_at).time, end: wall(visit.ended_at).time };
  for (const input of inputsOf(form)) {
    input.disabled = !visit.correctable || (input.name === "date" && !session.may_change);
    showStored(input, stored[input.name]);
    if (visit.locked) input.value = input.defaultValue;
  }
  const edited = inputsOf(form).some(isEdited);
  setText(part(form, "minutes"), edited ? word("times-not-saved") : word("minutes", { count: visit.minutes }));
  part(form, "actions").hidden = !edited;
  part(form, "whole-group").hidden = !isEdited(form.elements.date) || state.now.visits.length === 1;
  if (!edited) showText(part(form, "problem"), "");
}

/** Sends a form's start and end with `entry`. @returns {Promise<boolean>} false if refused */
async function saveSpan(form, entry, about) {
  const [start, end] = [form.elements.start.value, form.elements.end.value];
  const shown = { start: form.elements.start.defaultValue, end: form.elements.end.defaultValue };
  const slip = inputsOf(form).some(({ value }) => !value) ? "needs-times" : endsBeforeStart(start, end) && "end-before-start";
  const { reason } = slip ? { reason: word(slip) } : await state.ask({ ...entry, start, end, shown }, { about: `${about}, ${start}–${end}`, patience: PATIENCE_MS });
  // Another device may have changed them, and her next try must start from that.
  if (reason && !slip) await state.refresh();
  showText(part(form, "problem"), reason ?? "");
  return !reason;
}

function showPauses(list, visit) {
  const { pauses, running } = state.now.session;
  const within = running || visit.minutes === null ? [] : pauses.filter((pause) => pausedWithin(pause, visit));
  const rows = within.map((pause) => ({ pause, minutes: Math.round(pausedWithin(pause, visit) / 60_000), locked: visit.locked || !state.now.session.may_change, zone: state.now.time_zone }));
  list.hidden = !rows.length;
  showList(list, rows, ({ pause, minutes, locked }) => {
    const row = fromTemplate("pause-row");
    const [start, end, id] = pause;
    part(row, "when").textContent = word("paused-span", { start: state.wallTime(start), end: state.wallTime(end) });
    part(row, "cost").textContent = minutes ? word("pause-cost", { count: minutes }) : word("pause-brief");
    Object.assign(part(row, "change"), { hidden: locked || !id, onclick: () => changePause(pause) });
    return row;
  });
}

function changePause([, , id]) {
  const { session, visits } = state.now;
  const sheet = openSheet("pause-sheet", visits.length > 1 ? word("pause-of-group") : "");
  const form = sheet.querySelector("form");
  const entry = { type: "pause_times", session: session.id, pause: id };
  const show = () => {
    const [start, end] = state.now.session.pauses.find((pause) => pause[2] === id) ?? [];
    if (!start) return;
    showStored(form.elements.start, wall(start).time);
    showStored(form.elements.end, wall(end).time);
  };
  form.reset();
  show();
  showText(part(form, "problem"), "");
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (await saveSpan(form, entry, word("about-pause-changed"))) sheet.close();
    else show();
  };
  part(form, "remove").onclick = () => {
    state.send(entry, word("about-pause-removed"));
    sheet.close();
    state.settle();
  };
}

function resultRow(visit, result) {
  const { totals, first } = result;
  const row = fromTemplate("result-row");
  part(row, "title").textContent = isOwnGame(result) && !totals.trials ? word("no-scored-trial") : titleOf(visit, first);
  showText(part(row, "conditions"), conditionsOf(first));
  const goal = visit.goals.find(({ id }) => id === first.target.goal);
  showText(part(row, "figure"), figureText(totals, goal) || scoresText(visit, totals) || (totals.worked_on ? word("tap-worked_on") : ""));
  showText(part(row, "support"), supportText(totals));
  showText(part(row, "remark"), totals.remark);
  // A goal's own figure is already on the row, unless it is a time or there is none.
  const isShown = ({ key, headline }) => key === "game.unfinished" || (headline && !(first.target.goal && figureText(totals)));
  const headlines = totals.measures.filter(isShown);
  showText(part(row, "measures"), headlines.map(({ label, text }) => `${label}: ${text}`).join(" · "));
  Object.assign(part(row, "measured"), isOwnGame(result) ? { href: measuresUrl(visit, first.target.game) } : { hidden: true });
  part(row, "correct").hidden = !visit.correctable;
  part(row, "correct").onclick = () => correctResult(state.visit(visit.id), result);
  if (MEASURES[goal?.measure]?.figures.includes("samples")) {
    const samples = later(import("./scoring.js"));
    const remark = () => correctResult(state.visit(visit.id), result);
    part(row, "correct").onclick = async () => (await samples())?.correct(state.visit(visit.id), result, remark);
  }
  return row;
}
