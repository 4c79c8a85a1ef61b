/**
 * A browser keeps the outbox under the server's address. When that changes, the entries go to the
 * new one in a file, sealed with her key. docs/sync.md has the format.
 */
import * as clock from "./clock.js";
import { post, trueEntry } from "./endpoint.js";
import { outbox } from "./outbox.js";
import { user } from "./owner.js";
import { opened, sealed, takeOver } from "./sealing.js";
import * as store from "./store.js";

const FORMAT = "deftdeck-unsent-1";
const MOST_BYTES = 200_000_000;

const toText = (bytes) => btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
const toBytes = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));
/** Only this address knows what its stamps mean, so their corrections are made now. */
const settled = (item) => ({ ...item, entry: trueEntry(item), stamp: undefined, timerStart: undefined });

/** Every user's entries, whoever is signed in. @returns {Promise<File>} */
export async function unsentFile() {
  const stored = (await store.readAll()).filter((item) => item.sealed);
  const hers = await Promise.all(outbox.unsent.map((item) => sealed(settled(item))));
  const items = [...stored, ...hers].map((item) => ({ user: item.user, iv: toText(item.iv), sealed: toText(item.sealed) }));
  const content = JSON.stringify({ format: FORMAT, clock_error: clock.serverError(), items });
  return new File([content], "deftdeck-unsent.json", { type: "application/json" });
}

/**
 * Queues and sends her entries. One that the server already has is not counted again.
 * @param {File} file
 * @returns {Promise<{problem?: string, count?: number, others?: number}>}
 */
export async function bringIn(file) {
  const content = file.size <= MOST_BYTES && (await file.text().then(JSON.parse).catch(() => null));
  if (content?.format !== FORMAT || !Array.isArray(content.items)) return { problem: "not-unsent" };
  const hers = content.items.filter((item) => item.user === user);
  if (!hers.length) return { problem: "not-hers" };
  // An empty batch asks the time.
  if (!(await takeOver()) || (await post([])).trouble) return { problem: "needs-server" };
  const items = await Promise.all(hers.map(async (item) => opened({ iv: toBytes(item.iv), sealed: toBytes(item.sealed) }))).catch(() => null);
  if (!items) return { problem: "other-key" };
  const shift = content.clock_error - clock.serverError();
  for (const item of items) {
    const entry = { ...item.entry, at: item.entry.at + shift };
    if (!(await store.append({ ...item, entry, stamp: clock.stamp(), timerStart: undefined }))) return { problem: "no-storage" };
  }
  await outbox.flush();
  return { count: items.length, others: content.items.length - hers.length };
}
