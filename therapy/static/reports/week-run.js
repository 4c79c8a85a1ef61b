/** Asks the server for one child's report at a time, so that no request is long. */
import { part, setText, showText, word } from "../site/dom.js";
import { scriptHeaders } from "../site/network.js";

const TIMEOUT_MS = 60000;

const form = document.querySelector("[data-run]");
const rows = [...document.querySelectorAll("[data-step]")];
const tally = { done: 0, left: 0, total: rows.length };

/** @param {HTMLElement} row */
async function step(row) {
  const response = await fetch(row.dataset.step, {
    method: "POST",
    body: new URLSearchParams({ revision: row.dataset.revision }),
    headers: scriptHeaders(),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  // A child who has left her care since the list was made must not block the rest.
  const { done, remarks } = response.status === 404 ? { done: false, remarks: [] } : await response.json();
  showText(part(row, "remarks"), remarks.join(" "));
  part(row, done ? "done" : "left").hidden = false;
  tally[done ? "done" : "left"] += 1;
}

function showTally() {
  form.querySelector("progress").value = tally.done + tally.left;
  setText(part(form, "count"), word(tally.left ? "count-left" : "count", tally));
}

async function run() {
  part(form, "go").hidden = part(form, "stopped").hidden = true;
  showTally();
  try {
    for (const row of rows.slice(tally.done + tally.left)) {
      await step(row);
      showTally();
    }
    part(form, "after").hidden = false;
    part(form, "after").focus();
  } catch {
    setText(part(form, "go"), word("carry-on"));
    part(form, "go").hidden = part(form, "stopped").hidden = false;
  }
}

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
