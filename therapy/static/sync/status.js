/** Shows what the outbox is doing: "Saved" or "3 waiting", and anything that needs her. */
import { fromTemplate, part, showText, word } from "../site/dom.js";
import { outbox } from "./outbox.js";

const panel = document.getElementById("save-trouble");
let shownRefusals = "";

function render() {
  const waiting = outbox.waiting.length;
  const refused = outbox.refused;
  const stuck = waiting > 0 && outbox.trouble !== "";
  const states = document.querySelectorAll(".save-state");
  for (const state of states) {
    state.dataset.state = stuck || refused.length ? "stuck" : waiting ? "waiting" : "saved";
    if (refused.length) state.textContent = word("not-saved", { count: refused.length });
    else state.textContent = waiting ? word("waiting", { count: waiting }) : word("saved");
  }

  // A page that shows the count needs no panel over its buttons for a mere gap in the wifi.
  const explain = stuck && !(outbox.trouble === "offline" && states.length);
  panel.hidden = !explain && !refused.length;
  part(panel, "stuck").hidden = !explain;
  showText(part(panel, "why"), explain ? word(outbox.trouble, { count: waiting }) : "");
  part(panel, "sign-in").hidden = outbox.trouble !== "signed_out";

  const refusals = refused.map((item) => item.entry.id).join();
  if (refusals !== shownRefusals) part(panel, "refused").replaceChildren(...refused.map(refusal));
  shownRefusals = refusals;
}

function refusal(item) {
  const row = fromTemplate("refused-entry");
  part(row, "about").textContent = item.about;
  part(row, "reason").textContent = item.refused;
  showText(part(row, "text"), item.entry.text ?? item.entry.values?.remark ?? "");
  part(row, "retry").onclick = () => outbox.retry(item).then(reloadIfSettled);
  part(row, "discard").onclick = () => outbox.discard(item.entry.id);
  return row;
}

/** The page dropped the entry when it was refused, so it must read it back from the server. */
function reloadIfSettled() {
  if (!outbox.refused.length && !outbox.waiting.length) location.reload();
}

part(panel, "retry-all").onclick = () => outbox.flush();
part(panel, "sign-in").search = new URLSearchParams({ next: location.pathname });
outbox.addEventListener("change", render);
outbox.ready.then(render);
