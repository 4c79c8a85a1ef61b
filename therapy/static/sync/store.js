/** Keeps the outbox in IndexedDB, in the order it was written, across reloads and restarts. */

const STORE = "outbox";

/** @type {Promise<IDBDatabase | null>} null where the browser allows no storage */
const database = new Promise((resolve) => {
  const opening = indexedDB.open("deftdeck", 1);
  opening.onupgradeneeded = () => {
    const store = opening.result.createObjectStore(STORE, { autoIncrement: true });
    store.createIndex("id", "entry.id", { unique: true });
  };
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => resolve(null);
}).catch(() => null);

/** Resolves to the request's result once committed, or to undefined if storage failed. */
async function transact(mode, work) {
  const opened = await database;
  if (!opened) return undefined;
  return new Promise((resolve) => {
    const transaction = opened.transaction(STORE, mode, { durability: "strict" });
    const request = work(transaction.objectStore(STORE));
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => resolve(undefined);
  }).catch(() => undefined);
}

export async function readAll() {
  return (await transact("readonly", (store) => store.getAll())) ?? [];
}

/** @returns {Promise<boolean>} whether the item will outlive this page */
export async function append(item) {
  return (await transact("readwrite", (store) => store.add(item))) !== undefined;
}

/** Rewrites the stored items that are `kept`, and deletes those that are `gone`. */
export function settle({ kept = [], gone = [] }) {
  return transact("readwrite", (store) => {
    for (const item of [...kept, ...gone]) {
      const finding = store.index("id").getKey(item.entry.id);
      finding.onsuccess = () => {
        if (finding.result === undefined) return;
        if (gone.includes(item)) store.delete(finding.result);
        else store.put(item, finding.result);
      };
    }
  });
}
