/**
 * The inputs for a rubric, a checklist and a typed percentage. Each tap sends the whole sample as it
 * now stands, which replaces the last, so undoing a tap takes back one mark.
 */
import { element, fromTemplate, part, setText, showText, word } from "../site/dom.js";
import { logTap } from "./logging.js";
import { openSheet, pick, pickHelp } from "./sheets.js";
import { state } from "./state.js";
import { MEASURES } from "./subjects.js";
import { resultKey } from "./totals.js";
import { sampleText } from "./wording.js";

document.head.append(fromTemplate("scoring-style"));
const sheet = document.getElementById("scoring-sheet");
const form = sheet.querySelector("form");
const typed = form.elements.score;
const MARKS = { alone: ["✓", "success"], helped: ["+", "plain"], no: ["✕", "miss"], unseen: ["–", "plain"] };

const hasSteps = (goal) => MEASURES[goal.measure].has_steps;
const stepName = ({ label }, index) => label || word("step", { number: index + 1 });
const isUnfinished = ({ rows, steps }) => Boolean(rows?.some((row) => row.points === undefined) || steps?.some((step) => !step.done));

function newSample(goal) {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const { rows = [], total } = goal;
  if (hasSteps(goal)) return { id, total, steps: Array.from({ length: total }, (_, index) => ({ label: rows[index]?.label ?? "" })) };
  return rows.length ? { id, total, rows: structuredClone(rows) } : { id, total };
}

/** One goal's samples in one visit. An entry is a sample with the target that it was logged under. */
class Samples {
  /** @param {{goal: object, covers: Function, target: Function}} subject */
  constructor(visitId, subject) {
    Object.assign(this, { visitId, subject });
  }

  get visit() {
    return state.visit(this.visitId);
  }

  /** As the server last sent it: she may have edited its rows since the card was built. */
  get goal() {
    return this.visit.goals.find(({ id }) => id === this.subject.goal.id);
  }

  /** Those that she may change. */
  get entries() {
    const { results, taps, may_correct } = this.visit;
    const isHers = ({ id }) => may_correct || !taps.some((tap) => tap.by_another && tap.values?.id === id);
    return results
      .filter(({ first }) => this.subject.covers(first.target))
      .flatMap(({ first, totals }) => totals.samples.filter(isHers).map((sample) => ({ target: first.target, sample })));
  }

  get fresh() {
    return { target: this.subject.target(), sample: newSample(this.goal) };
  }

  get current() {
    return this.entries.findLast(({ sample }) => isUnfinished(sample)) ?? this.fresh;
  }

  isStored({ sample }) {
    return this.entries.some((entry) => entry.sample.id === sample.id);
  }

  /** @returns the entry as changed */
  log({ target, sample }, changes) {
    const { assistance, ...values } = { ...sample, ...changes };
    logTap(this.visit, { kind: "sample", target, assistance: values.steps ? null : assistance, values });
    return { target, sample: { ...values, assistance } };
  }

  async markStep(entry, index, done) {
    const { steps } = entry.sample;
    const support = done === "helped" ? await pickSupport(`${this.visit.label}: ${stepName(steps[index], index)}`) : {};
    if (!support) return entry;
    return this.log(entry, { steps: steps.with(index, { label: steps[index].label, done, ...support }) });
  }
}

async function pickSupport(subject) {
  for (const button of part(document.getElementById("support-sheet"), "help").children) {
    button.hidden = state.now.hidden_assistance.includes(Number(button.value));
  }
  const value = await pick("support-sheet", subject);
  return value && (/^\d$/.test(value) ? { help: Number(value) } : { cue: value });
}

/**
 * Adds the inputs to a card.
 * @param {Function} button the card's way of adding one
 * @returns {Function} brings them up to date
 */
export function addInputs(card, button, visitId, subject) {
  const samples = new Samples(visitId, subject);
  // Help belongs to one sample or one step, so the way to them takes its place.
  part(card, "help").hidden = true;
  const all = element("button", { className: "button chip", type: "button", ariaHasPopup: "dialog" });
  all.textContent = word(hasSteps(subject.goal) ? "all-steps" : "all-scores");
  all.onclick = () => edit(samples, samples.isStored(samples.current) ? samples.current : (samples.entries.at(-1) ?? samples.fresh));
  part(card, "chips").prepend(all);
  if (!hasSteps(subject.goal)) {
    const opener = button("✎", "", () => edit(samples, samples.current), "success");
    const label = () => (!subject.goal.total ? "type-percent" : samples.isStored(samples.current) ? "finish-sample" : "score-sample");
    return () => setText(part(opener, "label"), word(label()));
  }
  card.classList.replace("has-few-buttons", "has-steps");
  part(card, "cues").parentElement.hidden = true;
  const [where, name] = [element("span", { className: "muted" }), element("strong")];
  const next = element("p", { className: "next-step", ariaLive: "polite" });
  next.append(where, name);
  part(card, "buttons").append(next);
  const nextIn = ({ sample }) => sample.steps.findIndex((step) => !step.done);
  for (const [done, [mark, look]] of Object.entries(MARKS)) {
    button(mark, word(`step-${done}`), () => samples.markStep(samples.current, nextIn(samples.current), done), look);
  }
  return () => {
    const { current, entries } = samples;
    const [index, { steps, id }] = [nextIn(current), current.sample];
    const number = entries.findIndex(({ sample }) => sample.id === id) + 1 || entries.length + 1;
    setText(where, word("next-step", { try: number, number: index + 1, total: steps.length }));
    setText(name, stepName(steps[index], index));
  };
}

/** From the wrap-up. @param {Function} remark opens the sheet for the result's remark */
export function correct(visit, { key, first, totals }, remark) {
  const goal = visit.goals.find(({ id }) => id === first.target.goal);
  const samples = new Samples(visit.id, { goal, covers: (target) => resultKey(target) === key, target: () => first.target });
  edit(samples, totals.samples.length ? { target: first.target, sample: totals.samples[0] } : samples.fresh, remark);
}

function choice(label, isChosen, action, className = "button") {
  return element("button", { className, type: "button", textContent: label, ariaPressed: String(isChosen), onclick: action });
}

function line(label, buttons) {
  const row = element("div", { className: "sample-row", role: "group", ariaLabel: label });
  const choices = element("div");
  choices.append(...buttons);
  row.append(element("strong", { textContent: label }), choices);
  return row;
}

/** A tap on a row is logged at once. A typed number is logged when she leaves it. */
function edit(samples, entry, remark) {
  const show = (changed = entry) => {
    entry = changed;
    const { sample } = entry;
    const hadFocus = [...form.querySelectorAll("button")].indexOf(document.activeElement);
    setText(sheet.querySelector("h2"), samples.isStored(entry) ? sampleText(sample, samples.goal) : word("tap-sample"));
    part(sheet, "which").replaceChildren(...tabs());
    part(sheet, "rows").replaceChildren(...(sample.rows?.map(scoredRow) ?? sample.steps?.map(stepRow) ?? []));
    part(sheet, "typed").hidden = Boolean(sample.rows || sample.steps);
    setText(part(sheet, "typed").firstElementChild, word(!sample.total ? "type-percent" : hasSteps(samples.goal) ? "type-steps" : "type-points", sample));
    typed.value = typed.defaultValue = sample.percent ?? sample.score ?? "";
    showProblem("");
    const level = sample.assistance == null ? "" : word(`help-${sample.assistance}`);
    Object.assign(part(sheet, "help"), { hidden: Boolean(sample.steps), textContent: level ? word("help-chosen", { level }) : word("help-given") });
    part(sheet, "total-only").hidden = samples.isStored(entry) || !part(sheet, "typed").hidden;
    part(sheet, "remove").hidden = !samples.isStored(entry);
    form.querySelectorAll("button")[hadFocus]?.focus();
  };
  // Always there, so that the rows do not move down at the first tap.
  const tabs = () => {
    const others = samples.isStored(entry) ? samples.entries : [...samples.entries, entry];
    const tab = (each, index) => choice(word(hasSteps(samples.goal) ? "nth-try" : "nth-score", { number: index + 1 }), each.sample.id === entry.sample.id, () => saveTyped() && show(stored(each)), "button chip");
    const another = element("button", { className: "button quiet", type: "button", textContent: word("another") });
    another.onclick = () => saveTyped() && show(samples.fresh);
    return [...others.map(tab), another];
  };
  const stored = (each) => samples.entries.find(({ sample }) => sample.id === each.sample.id) ?? each;
  const scoredRow = (row, index) => line(row.label, Array.from({ length: row.most + 1 }, (_, points) => {
    const score = () => show(samples.log(entry, { rows: entry.sample.rows.with(index, { ...row, points }) }));
    return choice(points, row.points === points, score);
  }));
  const stepRow = (step, index) => line(stepName(step, index), Object.keys(MARKS).map((done) => {
    const given = step.cue ? `cue-${step.cue}` : step.help && `help-${step.help}`;
    return choice(word((done === "helped" && given) || `step-${done}`), step.done === done, async () => show(await samples.markStep(entry, index, done)));
  }));

  /** @returns {boolean} false if what she typed is no score */
  const saveTyped = () => {
    const [text, most] = [typed.value.trim().replace(",", ".").replace(/\s*%$/, entry.sample.total ? "$&" : ""), entry.sample.total ?? 100];
    if (typed.value === typed.defaultValue) return true;
    if (!/^\d+(\.\d\d?)?$/.test(text) || Number(text) > most) return showProblem(word("not-a-score", { most }));
    show(samples.log(entry, { [entry.sample.total ? "score" : "percent"]: Number(text) }));
    return true;
  };
  const close = () => {
    sheet.close();
    state.settle();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!saveTyped()) return;
    const { steps, assistance } = entry.sample;
    // Under a limit on help, a score with no level would not count.
    if (samples.goal.max_assistance != null && samples.isStored(entry) && !steps && assistance == null) await chooseHelp();
    close();
  };
  part(sheet, "help").onclick = () => saveTyped() && chooseHelp();
  const chooseHelp = async () => {
    const assistance = await pickHelp(samples.goal.title, entry.sample.assistance);
    if (assistance === undefined || assistance === (entry.sample.assistance ?? null)) return;
    show(samples.isStored(entry) ? samples.log(entry, { assistance }) : { ...entry, sample: { ...entry.sample, assistance } });
  };
  part(sheet, "total-only").onclick = () => {
    const { id, total, assistance } = entry.sample;
    show({ ...entry, sample: { id, total, assistance } });
    typed.focus();
  };
  part(sheet, "remove").onclick = () => {
    samples.log(entry, { remove: true });
    close();
  };
  part(sheet, "remark").hidden = !remark;
  part(sheet, "remark").onclick = () => {
    if (!saveTyped()) return;
    close();
    remark();
  };
  show();
  openSheet(sheet.id, `${samples.visit.label}: ${samples.goal.title}`);
  if (!part(sheet, "typed").hidden) typed.focus();
}

function showProblem(text) {
  showText(part(sheet, "problem"), text);
  typed.ariaInvalid = text ? "true" : null;
  if (text) typed.focus();
  return !text;
}
