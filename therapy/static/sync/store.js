/** Keeps the outbox in IndexedDB, in the order it was written, across reloads and restarts. */
import { keep, recall } from "../site/storage.js";
import { transact } from "./database.js";
import { isKeeping } from "./owner.js";

// IndexedDB takes a moment, and a reload in that moment would lose the tap. This is written at once.
const LANDING_KEY = "deftdeck-landing";
const landing = new Set();

const noteLanding = () => keep("sessionStorage", LANDING_KEY, landing.size ? [...landing] : null);

/** @returns {Promise<object[] | undefined>} every user's items; undefined if storage failed */
export function readAll() {
  return transact(["outbox"], "readonly", (outbox) => {
    const request = outbox.getAll();
    return () => request.result;
  });
}

/** @returns {Promise<boolean>} whether the item will outlive this page */
export async function append(item) {
  landing.add(item);
  noteLanding();
  const stored = await transact(["outbox"], "readwrite", (outbox) => {
    const finding = outbox.index("id").getKey(item.entry.id);
    finding.onsuccess = () => finding.result === undefined && outbox.add(item);
  });
  landing.delete(item);
  noteLanding();
  return Boolean(stored);
}

/**
 * Rewrites the stored items that are `kept`, and deletes those that are `gone`. Those that were
 * `saved` are noted, so that a page opened with no network still shows them. No photo stays.
 */
export function settle({ kept = [], gone = [], saved = [] }) {
  return transact(["outbox", "sent"], "readwrite", (outbox, sent) => {
    for (const item of [...kept, ...gone]) {
      const finding = outbox.index("id").getKey(item.entry.id);
      finding.onsuccess = () => {
        if (finding.result === undefined) return;
        if (gone.includes(item)) outbox.delete(finding.result);
        else outbox.put(item, finding.result);
      };
    }
    if (isKeeping()) for (const item of saved) if (!item.notToday) sent.add({ ...item.entry, image: undefined });
  });
}

for (const item of recall("sessionStorage", LANDING_KEY) ?? []) append(item);
