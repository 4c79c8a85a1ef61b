/** On the server's Today page: says what is kept, and marks an absence though the wifi has gone. */
import { part, setText, word } from "../site/dom.js";
import { isReachable } from "../site/network.js";
import { markMissed } from "./absences.js";
import { installed, keeper } from "./day.js";
import { readKept } from "./kept.js";
import { keptInWords } from "./summary.js";

const MISSED = /([0-9a-f-]{36})\/(\d{4}-\d\d-\d\d)\/missed\/([0-9a-f-]{36})/;
const line = document.getElementById("kept");
let kept = null;
let reached = null;

async function show() {
  await installed;
  kept = await readKept();
  line.hidden = false;
  setText(part(line, "summary"), kept ? keptInWords(kept) : word("kept-nothing"));
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  const [, slot, planned_on, client] = form.getAttribute("action")?.match(MISSED) ?? [];
  const isKept = kept?.day.planned.some((each) => each.slot === slot && each.planned_on === planned_on);
  if (!isKept || reached === form) return;
  event.preventDefault();
  if (await isReachable()) {
    reached = form;
    return form.requestSubmit(submitter);
  }
  markMissed({ slot, planned_on, client, attendance: submitter.value }, form.closest(".seat").querySelector(".name").textContent);
  return location.assign("/");
});

keeper.addEventListener("change", show);
show();
