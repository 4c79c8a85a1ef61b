/**
 * Her unsent entries stay on the device when someone else signs in on it, so they are encrypted
 * then, with a key that the device forgets and that the server gives only to her.
 */
import { requestJson } from "../site/network.js";
import { user } from "./owner.js";
import * as store from "./store.js";

const KEY = "deftdeck-seal";

const held = () => JSON.parse(localStorage.getItem(KEY));
const usable = (key) => crypto.subtle.importKey("raw", Uint8Array.from(key), "AES-GCM", false, ["encrypt", "decrypt"]);

export function forgetKey() {
  localStorage.removeItem(KEY);
}

/** Seals the last user's entries, and opens this one's. @returns {Promise<boolean>} whether that is done */
export async function takeOver() {
  try {
    if (held() && held().user !== user) await seal(held());
    if (!held()) {
      const response = await requestJson("/sync/", { user, sent_at: Date.now(), entries: [], wants_key: true });
      if (!response.ok) return false;
      localStorage.setItem(KEY, JSON.stringify({ user, key: (await response.json()).key }));
    }
    await unseal(held());
    return true;
  } catch {
    return false;
  }
}

async function seal({ user: last, key }) {
  const items = (await store.readAll()).filter((item) => item.user === last && !item.sealed);
  const kept = await Promise.all(items.map(async (item) => {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await usable(key), new TextEncoder().encode(JSON.stringify(item)));
    return { user: last, entry: { id: item.entry.id }, iv, sealed };
  }));
  if (!(await store.settle({ kept }))) throw new Error("Not stored");
  if (held()?.user === last) forgetKey();
}

async function unseal({ key }) {
  const items = (await store.readAll()).filter((item) => item.user === user && item.sealed);
  const opened = await Promise.allSettled(items.map(async ({ iv, sealed }) => {
    const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv }, await usable(key), sealed);
    return JSON.parse(new TextDecoder().decode(plain));
  }));
  // One that another installation's key sealed stays as it is.
  await store.settle({ kept: opened.flatMap(({ value }) => value ?? []) });
}
