/** One child's note on the session screen: the draft, saved as she types, and signing it. */
import { state } from "../sessions/state.js";
import { element, fitToText, fromTemplate, part, setText, showList, showText, word } from "../site/dom.js";
import { isReachable, newId } from "../site/network.js";
import { outbox } from "../sync/outbox.js";
import "./copy.js";
import { TimedLines } from "./timed-lines.js";

// Names this open page, so that the server can tell her own saves from another device's.
const EDITOR = newId();
let saves = 0;

const isConsult = () => state.now.session.service === "consultation";
// A consult takes over no plan, even before the server knows that it is one.
const textOf = (note, section) => note.typed[section] ?? (isConsult() && section === "plan" ? "" : note.suggested[section] ?? "");

/** What one tap adds to a consult's first two boxes. */
function answersFor(visit, section) {
  if (section === "with_whom") return visit.adults ?? word("adults").split("|");
  return section === "topic" ? visit.goals.filter(({ parent }) => !parent).map(({ title }) => title) : [];
}

export const hasTyped = () => saves > 0;

/** Whether she can sign a visit's note now, as whom, and what to tell her. */
export function signingState(visit) {
  const { session, signer = session.therapist } = state.now;
  const obstacle = [
    [!visit.present, "sign-missed"],
    [session.is_practice, "sign-practice"],
    [!visit.may_sign, "sign-not-yours"],
    [session.running, "sign-after-end"],
  ].find(([applies]) => applies);
  const hint = state.isRedrafting ? "sign-drafting" : session.is_mine ? "sign-freezes" : "sign-in-place";
  return { isBlocked: Boolean(obstacle), signer, hint: word(obstacle?.[1] ?? hint, { name: session.therapist }) };
}

export class NoteEditor {
  element = fromTemplate("note-editor");
  /** In a group, the lines that the assessment begins with, which its own box leaves out. Else null. */
  shared = null;
  #visitId;
  #problemAbove;
  #problemIsOver;
  #timed;
  #signing = false;
  #startedFrom = {};
  /** The drafted objective that was on screen when she began to edit it, or last checked it. */
  #basis;
  #sections = [...this.element.querySelectorAll("[data-section]")];

  /** @param {() => string} problemAbove a message about the visit that must be settled first */
  constructor(visitId, problemAbove) {
    [this.#visitId, this.#problemAbove] = [visitId, problemAbove];
    this.#timed = new TimedLines(this.element, visitId);
    for (const button of part(this.element, "formats").children) {
      button.onclick = () => this.#send({ type: "note_format", format: button.value });
    }
    for (const root of this.#sections) {
      const box = root.querySelector("textarea");
      box.oninput = () => this.#save(root.dataset.section, box.value);
    }
    part(this.element, "redraft").onclick = () => this.#save("objective", null);
    part(this.element, "confirm").onclick = () => {
      this.#basis = this.visit.note.suggested.objective;
      this.#send({ type: "note_confirm", basis: this.#basis });
    };
    part(this.element, "sign").onclick = () => this.sign();
    part(this.element, "sign-anyway").onclick = () => this.sign({ namesChecked: true });
    this.#showProblem("");
  }

  update() {
    const { note, locked, may_sign } = this.visit;
    part(this.element, "draft").hidden = locked;
    part(this.element, "signed").hidden = !locked;
    if (locked) return this.#showSigned(note);
    for (const button of part(this.element, "formats").children) button.ariaPressed = String(button.value === note.format);
    part(this.element, "formats").hidden = isConsult();
    for (const root of this.#sections) this.#showSection(root, note);
    part(this.element, "stale").hidden = !note.objective_is_stale;
    setText(part(this.element, "fresh"), note.suggested.objective);
    this.#timed.update();
    if (this.#problemIsOver()) this.#showProblem("");

    for (const control of part(this.element, "draft").querySelectorAll("button, input")) control.disabled = !may_sign;
    showText(part(this.element, "contributors"), (note.contributors ?? []).join("\n"));

    const { isBlocked, signer, hint } = signingState(this.visit);
    part(this.element, "sign").hidden = isBlocked;
    // She signs only what she has seen, so Sign waits for the draft that is on its way.
    part(this.element, "sign").disabled ||= state.isRedrafting;
    setText(part(this.element, "sign"), word("sign-as", { name: signer }));
    setText(part(this.element, "sign-hint"), hint);
    this.#showSummary(note);
  }

  get isHersToWrite() {
    const { present, locked, may_sign } = this.visit;
    return present && may_sign && !locked;
  }

  /** Whether it asks her something that its short form, in a group, has no room for. */
  get hasQuestion() {
    const { note } = this.visit;
    return Boolean(note.objective_is_stale || note.timed_is_stale || note.displaced?.length || this.#timed.problem);
  }

  get assessment() {
    return textOf(this.visit.note, "assessment");
  }

  get onScreen() {
    return JSON.stringify(this.#sections.map((root) => this.#whole(root.dataset.section, root.querySelector("textarea").value)));
  }

  /** Replaces the group's text, and keeps the child's own. */
  share(text) {
    const own = this.#own("assessment", this.assessment);
    this.shared = text;
    this.#save("assessment", own);
  }

  #own(section, whole) {
    return section === "assessment" && this.shared ? whole.slice(this.shared.length + 1) : whole;
  }

  #whole(section, own) {
    return section === "assessment" ? [this.shared, own].filter(Boolean).join("\n") : own;
  }

  /** The rest of what she signs, for when its boxes are folded away. */
  #showSummary(note) {
    const others = this.#sections.filter((root) => !root.hidden && root.dataset.section !== "assessment");
    const texts = others.map((root) => [part(root, "heading").textContent, textOf(note, root.dataset.section)]);
    const codes = (note.timed ?? []).filter(({ code }) => code).map(({ code, minutes }) => `${code}, ${word("minutes", { count: minutes })}`);
    showList(part(this.element, "summary"), [...texts, [word("codes"), codes.join("; ")]].filter(([, text]) => text), ([heading, text]) => {
      const line = element("p", { className: "prose", textContent: ` ${text}` });
      line.prepend(element("strong", { textContent: `${heading}:` }));
      return line;
    });
  }

  get visit() {
    return state.visit(this.#visitId);
  }

  get #about() {
    return word("note-for", { name: this.visit.label });
  }

  #showSigned(note) {
    setText(part(this.element, "status"), note.status.join("\n"));
    setText(part(part(this.element, "signed"), "text"), note.plain_text);
    Object.assign(this.element.querySelector("[data-copy]").dataset, { copy: note.plain_text, record: note.copied_url ?? "" });
    part(this.element, "open").href = note.url;
  }

  #showSection(root, note) {
    const { section } = root.dataset;
    const { present, short_name, may_sign } = this.visit;
    const [box, text] = [root.querySelector("textarea"), this.#own(section, textOf(note, section))];
    const plain = note.format === "narrative" || !present;
    const heading = root.dataset[isConsult() ? "consult" : plain ? "narrative" : "soap"];
    const unasked = isConsult() ? ["subjective", ...(text ? [] : ["objective"])] : plain ? ["subjective"] : [];
    const optional = present ? unasked.includes(section) : section !== "assessment";
    const isOfConsult = !root.dataset.soap;
    const displaced = note.displaced.filter((each) => each.section === section);
    // With whom and about what stay in the draft, out of sight, while the service is another.
    root.hidden = !displaced.length && (!heading || (optional && !note.typed[section] && document.activeElement !== box));
    const isOwnLine = section === "assessment" && this.shared !== null;
    setText(part(root, "heading"), isOwnLine ? word("own-line", { name: this.visit.label }) : heading || root.dataset.consult);
    if (box.value !== text) box.value = text;
    box.readOnly = !may_sign;
    fitToText(box);
    const origin = part(root, "origin");
    if (origin) origin.hidden = section in note.typed || !text;

    const append = (addition, separator) => {
      const before = box.value.trimEnd();
      this.#save(section, before ? before + separator + addition : addition);
    };
    const hers = state.now.phrases.filter((phrase) => phrase.section === section).map((phrase) => phrase.text.replaceAll("{name}", () => short_name));
    const offered = may_sign && !root.hidden ? [...answersFor(this.visit, section), ...hers] : [];
    const add = (words) => (isOfConsult ? `; ${box.value}; `.includes(`; ${words}; `) || append(words, "; ") : append(words, " "));
    showList(part(root, "phrases"), offered, (words) => element("button", { className: "button chip", type: "button", textContent: words, onclick: () => add(words) }));
    showList(part(root, "displaced"), displaced, (other) => {
      const notice = fromTemplate("displaced-text");
      const settle = () => this.#send({ type: "note_settle", section, revision: other.id });
      if (other.by) part(notice, "source").textContent = word("colleague-wrote", { name: other.by });
      part(notice, "text").textContent = other.text;
      part(notice, "drop").onclick = settle;
      part(notice, "keep").onclick = () => {
        append(other.by ? `${word("colleague-wrote", { name: other.by })} ${other.text}` : other.text, "\n");
        settle();
      };
      return notice;
    });
  }

  #save(section, own) {
    const text = this.#whole(section, own);
    // She can vouch only for the names that she was asked about.
    part(this.element, "sign-anyway").hidden = true;
    const { revisions, typed, suggested } = this.visit.note;
    const based_on = revisions[section];
    const entry = { type: "note", participant: this.#visitId, section, text, editor: EDITOR, count: ++saves, based_on };
    if (section === "objective") entry.basis = this.#basis = "objective" in typed ? this.#basis : suggested.objective;
    // While her own save is unconfirmed, what she started from is still the one before it.
    if (based_on?.startsWith(EDITOR)) entry.based_on = this.#startedFrom[section];
    this.#startedFrom[section] = entry.based_on;
    state.sendDraft([EDITOR, this.#visitId, section].join(), entry, this.#about);
  }

  #send(fields) {
    state.send({ participant: this.#visitId, ...fields }, this.#about);
  }

  /** @returns {Promise<boolean>} whether it is signed */
  async sign({ namesChecked = false, seen = this.onScreen } = {}) {
    if (this.#signing) return false;
    this.#signing = true;
    const { reason, code } = await this.#trySigning(namesChecked, seen);
    this.#signing = false;
    this.#showProblem(reason ?? "", code);
    if (reason) part(this.element, "problem").scrollIntoView({ block: "nearest" });
    return !reason;
  }

  /** She signs what was on her screen when she tapped, or nothing. */
  async #trySigning(names_checked, seen) {
    if (!((state.isLive || (await isReachable())) && (await state.settle()))) return { reason: word("sign-offline") };
    if (this.visit.locked) return {};
    if (this.#problemAbove() || this.#timed.problem) return { reason: this.#problemAbove() || this.#timed.problem };
    if (this.onScreen !== seen) return { reason: word("sign-changed") };
    const entry = { type: "sign", participant: this.#visitId, seen: this.visit.note.digest, names_checked };
    const answer = await state.ask(entry, { now: true });
    if (answer.saved) this.#goToSignature();
    else await state.refresh();
    return answer.saved || answer.reason ? answer : { reason: word("sign-offline") };
  }

  #goToSignature() {
    const signature = part(this.element, "status");
    signature.focus({ preventScroll: true });
    signature.scrollIntoView({ block: "center" });
  }

  #showProblem(text, code) {
    showText(part(this.element, "problem"), text);
    if (text === word("sign-offline")) this.#problemIsOver = () => state.isLive && !outbox.trouble;
    else if (text && text === this.#problemAbove()) this.#problemIsOver = () => !this.#problemAbove();
    else this.#problemIsOver = () => false;
    part(this.element, "sign-anyway").hidden = code !== "names_another";
  }
}
