/** Lets her put children on the device who are not on today's schedule. */
import { part, setText, showText, word } from "../site/dom.js";
import { canKeep, installed, keeper, refreshDay } from "./day.js";
import { readKept } from "./kept.js";
import { keptChildren, keptInWords } from "./summary.js";

const form = document.getElementById("children");
const boxes = [...form.querySelectorAll("[name=child]")];
let asking = 0;

async function show() {
  const kept = await readKept();
  if (!kept || asking) return;
  const there = keptChildren(kept);
  for (const box of boxes) {
    box.checked = there.has(box.value);
    box.disabled = box.checked && !kept.day.chosen.includes(box.value);
  }
  setText(part(form, "summary"), keptInWords(kept));
}

form.onchange = async () => {
  const chosen = boxes.filter((box) => box.checked && !box.disabled).map((box) => box.value);
  const fits = chosen.length <= Number(form.dataset.most);
  asking += 1;
  const answered = fits && (await refreshDay(chosen));
  asking -= 1;
  showText(part(form, "problem"), answered ? "" : word(fits ? "needs-server" : "too-many"));
  show();
};

part(form, "cannot").hidden = canKeep && Boolean(navigator.serviceWorker.controller);
keeper.addEventListener("change", show);
await installed;
part(form, "cannot").hidden = true;
await show();
form.querySelector("fieldset").disabled = false;
