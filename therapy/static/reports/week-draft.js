/** A report's draft. Each keystroke is stored on the device, and sent through the outbox. */
import { fitToText, part, setText, showText, word } from "../site/dom.js";
import { isReachable, PATIENCE_MS, scriptHeaders, within } from "../site/network.js";
import { outbox } from "../sync/outbox.js";

const form = document.querySelector("[data-draft]");
const { client, start, end, edition, after, about } = form.dataset;
const report = { type: "report", client, start, end, edition, after: after || null };
const editor = form.elements.page_id.value;
const boxes = [...form.querySelectorAll("[data-box]")];
/** By box: what this page began from, and what it last queued. */
const shown = JSON.parse(document.getElementById("stored-boxes").textContent);
const queued = { ...shown };
// A form that comes back with errors keeps its id, and its saves must still count upward.
let count = Date.now();
let leaving = false;

// A refusal answers a POST. The draft is saved, so Back and Reload may simply fetch it again.
if ("refused" in form.dataset) history.replaceState({ user: document.body.dataset.user }, "", form.getAttribute("action"));

const isOfThisReport = (entry) => Object.entries(report).every(([name, value]) => entry[name] === value);
const boxFor = (entry) => isOfThisReport(entry) && boxes.find(({ dataset }) => dataset.box === entry.box && dataset.goal === (entry.goal ?? ""));

/** Null while a box holds its drafted text, so that it follows the results. */
function valueOf(box) {
  if (box.type === "checkbox") return box.checked;
  const text = box.value.trim();
  return text === box.dataset.drafted ? null : text;
}

function queue(box) {
  const value = valueOf(box);
  if (value === queued[box.name]) return;
  queued[box.name] = value;
  const { box: name, goal } = box.dataset;
  const entry = { ...report, box: name, value, shown: shown[box.name], editor, count: ++count };
  if (goal) Object.assign(entry, { goal, basis: form.elements[`figures_${goal}`].value });
  outbox.addDraft([editor, box.name].join(), entry, `${about}, ${box.labels[0].textContent.trim()}`);
}

/** Shows what she typed on an earlier visit to this page, which the server did not yet have. */
function restore(entry) {
  const box = boxFor(entry);
  if (!box || entry.editor === editor || queued[box.name] !== shown[box.name]) return;
  if (box.type === "checkbox") box.checked = entry.value;
  else box.value = entry.value ?? box.dataset.drafted;
  shown[box.name] = queued[box.name] = entry.value;
  box.dispatchEvent(new Event("input"));
  fitToText(box);
}

/** Puts the drafted text back in a box, and then offers to undo that. */
function offerRedraft(button) {
  const box = document.getElementById(button.dataset.redrafts);
  const [label, { drafted }] = [button.textContent, box.dataset];
  let hers = null;
  const update = () => {
    if (box.value.trim() !== drafted) hers = null;
    setText(button, hers === null ? label : word("draft-undo"));
    button.parentElement.hidden = !drafted || (hers === null && box.value.trim() === drafted);
  };
  button.onclick = () => {
    [box.value, hers] = hers === null ? [drafted, box.value] : [hers, null];
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  box.addEventListener("input", update);
  update();
}

form.addEventListener("input", ({ target }) => {
  leaving = false;
  if (!boxes.includes(target)) return;
  fitToText(target);
  queue(target);
  // A new draft takes this from the page before, so it may not be stored yet.
  queue(form.elements.with_notes);
});

// With no server, submitting would swap the page for the browser's error page.
form.addEventListener("submit", async (event) => {
  if (leaving) return;
  event.preventDefault();
  await outbox.flush();
  const canLeave = !outbox.waiting.some(isOfThisReport) && (await isReachable());
  showText(part(form, "problem"), canLeave ? "" : word("draft-offline"));
  if (!canLeave || leaving) return;
  leaving = true;
  form.elements.csrfmiddlewaretoken.value = scriptHeaders()["X-CSRFToken"];
  // A form ignores this while its own submit event is still being handled.
  setTimeout(() => form.requestSubmit(event.submitter));
});

outbox.addEventListener("change", () => outbox.trouble || showText(part(form, "problem"), ""));
outbox.ready.then(async (waiting) => {
  // A refused text that Save has since put in the draft needs no more of her attention.
  outbox.discard(outbox.refused.filter(({ entry }) => boxFor(entry) && shown[boxFor(entry).name] === entry.value));
  await within(PATIENCE_MS, outbox.flush());
  const refused = new Set(outbox.refused.map(({ entry }) => entry.id));
  waiting.filter(({ id }) => !refused.has(id)).forEach(restore);
});

let fittedAt;
function fitAll() {
  if (fittedAt === innerWidth) return; // the on-screen keyboard changes only the height
  fittedAt = innerWidth;
  for (const box of form.querySelectorAll("textarea")) {
    box.style.height = "";
    fitToText(box);
  }
}
addEventListener("resize", fitAll);
fitAll();
form.querySelectorAll("[data-redrafts]").forEach(offerRedraft);
