/**
 * Her unsent entries stay on the device when her sign-in ends or someone else signs in, so they are
 * encrypted then, with a key that the device forgets and that the server gives only to her.
 */
import { requestJson } from "../site/network.js";
import { owner, user } from "./owner.js";
import * as store from "./store.js";

const KEY = "deftdeck-seal";

const held = () => JSON.parse(localStorage.getItem(KEY));
const usable = (key) => crypto.subtle.importKey("raw", Uint8Array.from(key), "AES-GCM", false, ["encrypt", "decrypt"]);

/** One tab must not open entries while another is sealing them and about to forget the key. */
const inTurn = (work) => (navigator.locks ? navigator.locks.request(KEY, work) : work());

/** Whether the device holds this user's key. Over plain http it never does. */
export function canSeal() {
  try {
    return held()?.user === user;
  } catch {
    return false;
  }
}

export function forgetKey() {
  localStorage.removeItem(KEY);
}

/** Seals the entries of whoever's key the device holds. Plain http has no key, and seals nothing. */
export async function sealAll() {
  try {
    await inTurn(async () => held() && seal(held()));
  } catch {
    // The key stays, so the next page tries again.
  }
}

/** Seals the last user's entries, and opens this one's. @returns {Promise<boolean>} whether that is done */
export async function takeOver() {
  try {
    if (owner().user !== user) return false;
    await inTurn(async () => held() && held().user !== user && seal(held()));
    if (!held()) {
      const response = await requestJson("/sync/", { user, sent_at: Date.now(), entries: [], wants_key: true });
      if (!response.ok) return false;
      const { key } = await response.json();
      if (owner().user !== user) return false;
      localStorage.setItem(KEY, JSON.stringify({ user, key }));
    }
    await inTurn(async () => unseal(held()));
    return true;
  } catch {
    return false;
  }
}

/** An item, encrypted with the key that the device holds. */
export async function sealed(item, { key } = held()) {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await usable(key), new TextEncoder().encode(JSON.stringify(item)));
  return { user: item.user, entry: { id: item.entry.id }, iv, sealed };
}

/** The item that was sealed. Rejects if that was with another key. */
export async function opened({ iv, sealed }, { key } = held()) {
  const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv }, await usable(key), sealed);
  return JSON.parse(new TextDecoder().decode(plain));
}

async function seal({ user: last, key }) {
  const items = (await store.readAll()).filter((item) => item.user === last && !item.sealed);
  const kept = await Promise.all(items.map((item) => sealed(item, { key })));
  if (!(await store.settle({ kept }))) throw new Error("Not stored");
  if (held()?.user === last) forgetKey();
}

async function unseal({ key }) {
  const items = (await store.readAll()).filter((item) => item.user === user && item.sealed);
  const tried = await Promise.allSettled(items.map((item) => opened(item, { key })));
  // One that another installation's key sealed stays as it is.
  await store.settle({ kept: tried.flatMap(({ value }) => value ?? []) });
}
