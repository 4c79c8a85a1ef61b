/** The wrap-up view: each child's times, results to correct, and note. */
import { NoteEditor } from "../notes/editor.js";
import { fromTemplate, part, setChildren, setText, showList, showText, word } from "../site/dom.js";
import { correctResult } from "./figures-sheet.js";
import { changeAttendance } from "./sheets.js";
import { state } from "./state.js";
import { isObserved } from "./totals.js";
import { attendanceText, conditionsOf, figureText, isOwnGame, measuresUrl, scoresText, supportText, titleOf } from "./wording.js";

const view = part(document, "wrap-up");
const details = part(view, "details");
const panels = new Map();

/**
 * Saves a small form whenever it changes. Until the server has taken it, the form is marked as
 * hers, so that nothing overwrites what she typed.
 */
function saveOnChange(form, entry) {
  let latest = 0;
  form.oninput = () => (form.dataset.unsaved = "yes");
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = async () => {
    const [turn, fields] = [++latest, entry()];
    const { saved, reason } = fields ? await state.ask(fields, { about: word("session") }) : { reason: word("needs-time") };
    if (turn !== latest) return;
    showText(part(form, "problem"), reason ?? "");
    form.elements.end?.setAttribute("aria-invalid", Boolean(reason));
    if (saved) delete form.dataset.unsaved;
  };
}

saveOnChange(details, () => {
  const { service, place, is_practice } = details.elements;
  return { type: "details", session: state.now.session.id, service: service.value, place: place.value.trim(), is_practice: is_practice.checked };
});

export function showWrapUp() {
  const { session, visits } = state.now;
  setChildren(part(view, "visits"), visits.map(panel));
  // Once they are in the page: a box can only be fitted to its text there.
  for (const { editor } of panels.values()) editor.update();
  details.hidden = visits.every((visit) => visit.removed);
  setText(part(details, "date"), session.date);
  for (const field of details.elements) field.disabled = visits.some((visit) => visit.locked);
  if (details.dataset.unsaved) return;
  details.elements.service.value = session.service;
  details.elements.place.value = session.place;
  details.elements.is_practice.checked = session.is_practice;
}

function newPanel({ id }) {
  const root = fromTemplate("visit-wrap-up");
  const times = part(root, "times");
  const { start, end } = times.elements;
  saveOnChange(times, () => start.value && end.value && { type: "times", participant: id, start: start.value, end: end.value });
  part(root, "attendance").onclick = () => changeAttendance(state.visit(id));
  const editor = new NoteEditor(id, () => part(times, "problem").textContent);
  part(root, "note").append(editor.element);
  return { root, editor };
}

function panel(visit) {
  if (!panels.has(visit.id)) panels.set(visit.id, newPanel(visit));
  const { root } = panels.get(visit.id);
  root.ariaLabel = visit.name;
  setText(part(root, "name"), visit.name);
  part(root, "name").href = visit.url;
  setText(part(root, "attendance"), attendanceText(visit));
  part(root, "attendance").disabled = visit.locked;
  showTimes(part(root, "times"), visit);
  showText(part(root, "cautions"), visit.removed ? word("is-removed") : visit.cautions.join("\n"));
  part(root, "note").hidden = visit.removed;

  const results = visit.present ? visit.results.filter((result) => isObserved(result.totals)) : [];
  showList(part(root, "results"), results.map((result) => [result, visit.locked]), ([result]) => resultRow(visit, result));
  part(root, "results").hidden = !results.length;
  showText(part(root, "no-results"), visit.present && !visit.locked && !results.length ? word("no-results") : "");
  return root;
}

function showTimes(form, visit) {
  form.hidden = state.now.session.running || visit.minutes === null || !visit.present;
  if (form.hidden) return;
  setText(part(form, "minutes"), word("minutes", { count: visit.minutes }));
  for (const name of ["start", "end"]) {
    const input = form.elements[name];
    const stored = state.wallTime(name === "start" ? visit.started_at : visit.ended_at, { forInput: true });
    input.disabled = visit.locked;
    if (!form.dataset.unsaved && input.value !== stored) input.value = stored;
  }
}

function resultRow(visit, result) {
  const { totals, first } = result;
  const row = fromTemplate("result-row");
  part(row, "title").textContent = titleOf(visit, first);
  showText(part(row, "conditions"), conditionsOf(first));
  showText(part(row, "figure"), figureText(totals) || scoresText(visit, totals) || (totals.worked_on ? word("tap-worked_on") : ""));
  showText(part(row, "support"), supportText(totals));
  showText(part(row, "remark"), totals.remark);
  // A goal's own figure is already on the row, unless it is a time or there is none.
  const headlines = first.target.goal && figureText(totals) ? [] : totals.measures.filter(({ headline }) => headline);
  showText(part(row, "measures"), headlines.map(({ label, text }) => `${label}: ${text}`).join(" · "));
  Object.assign(part(row, "measured"), isOwnGame(result) ? { href: measuresUrl(visit, first.target.game) } : { hidden: true });
  part(row, "correct").hidden = visit.locked;
  part(row, "correct").onclick = () => correctResult(state.visit(visit.id), result);
  return row;
}
