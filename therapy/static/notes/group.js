/**
 * A group's notes in one pass. The shared text is stored nowhere by itself: it is the lines that
 * every child's assessment begins with, so it is queued, merged, screened and signed as theirs.
 */
import { state } from "../sessions/state.js";
import { element, fitToText, part, setText, showList, showText, word } from "../site/dom.js";
import { hasTyped, signingState } from "./editor.js";

const root = part(document, "group-note");
const signing = part(document, "group-signing");
const outcome = part(document, "group-outcome");
const box = root.querySelector("textarea");
/** @type {import("./editor.js").NoteEditor[]} */
let members = [];
let everyone = members;
let shared = "";
let isSharing = false;
let isSigning = false;
let wasRefused = false;

const beginsWith = (text, lines) => !lines || text === lines || text.startsWith(`${lines}\n`);

function commonLines(texts) {
  const [first, ...others] = texts.map((text) => text.split("\n"));
  const differs = first.findIndex((line, index) => others.some((lines) => lines[index] !== line));
  return first.slice(0, differs < 0 ? undefined : differs).join("\n");
}

function share(text) {
  [shared, isSharing] = [text, true];
  for (const editor of members) editor.share(text);
  isSharing = false;
}

box.oninput = () => share(box.value);

part(signing, "sign").onclick = async () => {
  if (isSigning) return;
  isSigning = true;
  // All are read now: she signs what was on her screen when she tapped.
  for (const [editor, seen] of members.map((editor) => [editor, editor.onScreen])) {
    // Stopping leaves the shared text open to change, in case the fault is there.
    wasRefused = !(await editor.sign({ seen }));
    showOutcome();
    if (!wasRefused) continue;
    part(editor.element, "problem").after(outcome);
    outcome.scrollIntoView({ block: "center" });
    break;
  }
  isSigning = false;
};

/** After a refusal, says who is signed and who is not, until all are. */
function showOutcome() {
  const names = (editors) => editors.map((editor) => editor.visit.label).join(", ");
  const signed = names(everyone.filter((editor) => editor.visit.locked));
  const unsigned = names(everyone.filter((editor) => editor.isHersToWrite));
  const words = [signed && word("group-signed", { names: signed }), word("group-unsigned", { names: unsigned })];
  showText(outcome, wasRefused && unsigned ? words.join(" ").trim() : "");
}

/** Tells each editor whether it is one of a group, and what they share. Update them afterwards. */
export function showGroup(editors) {
  if (isSharing) return;
  everyone = editors;
  showOutcome();
  const open = editors.filter((editor) => editor.isHersToWrite);
  members = open.length > 1 && state.now.session.service !== "consultation" ? open : [];
  const texts = members.map((editor) => editor.assessment);
  // Once she is typing, lines that happen to be alike stay where she put them.
  if (!hasTyped() || !texts.every((text) => beginsWith(text, shared))) shared = members.length ? commonLines(texts) : "";
  for (const editor of editors) editor.shared = members.includes(editor) ? shared : null;
  root.hidden = signing.hidden = !members.length;
  if (root.hidden) return;

  if (box.value !== shared) box.value = shared;
  fitToText(box);
  const phrases = state.now.phrases.filter(({ section, text }) => section === "assessment" && !text.includes("{name}"));
  showList(part(root, "phrases"), phrases, ({ text }) => {
    const onclick = () => share((box.value = `${box.value.trimEnd()} ${text}`.trimStart()));
    return element("button", { className: "button chip", type: "button", textContent: text, onclick });
  });
  const { isBlocked, signer, hint } = signingState(members[0].visit);
  Object.assign(part(signing, "sign"), { hidden: isBlocked, disabled: state.isRedrafting });
  setText(part(signing, "sign"), word("sign-all", { count: members.length, name: signer }));
  showText(part(signing, "sign-hint"), hint === word("sign-freezes") ? word("sign-all-freezes") : hint);
}
