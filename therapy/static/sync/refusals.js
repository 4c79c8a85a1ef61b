/** Entries that the server would not take, gathered by cause, with what she can do about them. */
import "../notes/copy.js";
import { fromTemplate, part, showText, word } from "../site/dom.js";
import { serverError } from "./clock.js";
import { trueEntry } from "./endpoint.js";
import { outbox } from "./outbox.js";

let shown = "";

// Refused for good, and with nothing in them to keep: said once, they do not follow her to the next page.
const isSpent = ({ code, entry }) => code === "not_yours" && ["end", "pause", "reopen", "remove"].includes(entry.type);
outbox.ready.then(() => outbox.refused.some(isSpent) && outbox.discard(outbox.refused.filter(isSpent)));

export function showRefusals(parent) {
  const signature = outbox.refused.map(({ entry, refused }) => entry.id + refused).join();
  if (signature !== shown) parent.replaceChildren(...byCause(outbox.refused).map(refusal));
  shown = signature;
}

/** Everything logged in a session whose start was refused belongs with that start. */
function byCause(items) {
  const starts = new Map();
  const groups = new Map();
  for (const item of items) {
    const { type, session, participant, participants } = item.entry;
    if (type === "start") for (const id of [session, ...participants.map((each) => each.id)]) starts.set(id, session);
    const cause = starts.get(participant ?? session) ?? [participant ?? session, item.refused].join();
    if (!groups.has(cause)) groups.set(cause, []);
    groups.get(cause).push(item);
  }
  return [...groups.values()];
}

/** Entries in words, a line each, so that nothing that she did has to be remembered. */
export function inWords(items) {
  const clock = new Intl.DateTimeFormat(document.documentElement.lang, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  const line = (item) => {
    const text = item.entry.text ?? item.entry.values?.remark ?? (item.entry.box && item.entry.value);
    return `${clock.format(trueEntry(item).at + serverError())} · ${item.about}${text ? `: ${text}` : ""}`;
  };
  return items.map(line).join("\n");
}

function refusal(items) {
  const [first] = items;
  const row = fromTemplate("refused-entry");
  const text = inWords(items);
  part(row, "about").textContent = items.length > 1 ? word("and-more", { about: first.about, count: items.length - 1 }) : first.about;
  part(row, "reason").textContent = first.refused;
  part(row, "handed-over").hidden = first.code !== "not_found";
  part(row, "text").textContent = text;
  row.querySelector("[data-copy]").dataset.copy = text;
  part(row, "retry").onclick = () => outbox.retry(items).then(() => announceIfSaved(items));

  const { participant } = first.entry;
  part(row, "addendum").hidden = first.code !== "locked" || !participant;
  part(row, "addendum").onclick = async () => {
    const { saved, reason, code } = await outbox.ask({ type: "addendum", participant, text }, { now: true });
    showText(part(row, "problem"), saved ? "" : (reason ?? word("needs-server")));
    part(row, "handed-over").hidden = code !== "not_found";
    if (!saved) return;
    // Words cannot stand for a photo, so it goes again, to be kept beside the signed note.
    const photos = items.filter(({ entry }) => entry.image);
    for (const { entry } of photos) entry.after_signing = true;
    await outbox.discard(items.filter((item) => !photos.includes(item)));
    await outbox.retry(photos);
    announceIfSaved(items);
  };

  // There is no undoing this, so it takes a second tap, on another button.
  part(row, "discard").onclick = () => (part(row, "sure").hidden = !part(row, "sure").hidden);
  part(row, "really-discard").onclick = () => outbox.discard(items);
  return row;
}

/** The session screen dropped them when they were refused, and must read them back. */
function announceIfSaved(items) {
  if (items.some((item) => !outbox.refused.includes(item))) outbox.dispatchEvent(new Event("resolved"));
}
