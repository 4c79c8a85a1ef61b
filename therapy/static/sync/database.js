/** This device's IndexedDB. docs/offline.md says what each store holds. */

/** @type {Promise<IDBDatabase | null> | null} */
let connection = null;
/** @type {Set<IDBTransaction>} */
const underWay = new Set();
/** @type {Promise<null> | null} */
let shownAgain = null;

// WebKit freezes a page for the back button with its transactions, which then block every other
// page's. So none may be open, or begin, once the page is hidden.
addEventListener("pagehide", ({ persisted }) => {
  if (!persisted) return;
  shownAgain = new Promise((resolve) => addEventListener("pageshow", resolve, { once: true })).then(() => (shownAgain = null));
  for (const transaction of underWay) {
    try {
      transaction.abort();
    } catch {
      // It is already committing.
    }
  }
});

/** Asks the browser never to clear the outbox. @returns {Promise<boolean>} whether it promises */
export const askToPersist = async () => Boolean(await navigator.storage?.persist?.());

function open() {
  return new Promise((resolve) => {
    const opening = indexedDB.open("deftdeck", 2);
    opening.onupgradeneeded = ({ oldVersion }) => {
      const database = opening.result;
      underWay.add(opening.transaction);
      if (oldVersion < 1) database.createObjectStore("outbox", { autoIncrement: true }).createIndex("id", "entry.id", { unique: true });
      database.createObjectStore("kept");
      database.createObjectStore("sent", { autoIncrement: true });
    };
    opening.onsuccess = () => {
      // A later release's page is waiting to upgrade it.
      opening.result.onversionchange = () => opening.result.close();
      resolve(opening.result);
    };
    opening.onerror = () => resolve(null);
  }).catch(() => null);
}

/**
 * @param {string[]} names
 * @param {IDBTransactionMode} mode
 * @param {(...stores: IDBObjectStore[]) => (() => any) | void} work may return how to read its result
 * @returns {Promise<any>} that result, or true, once committed; undefined if storage failed
 */
export async function transact(names, mode, work) {
  // Safari drops the connection of a page that has been in the background.
  for (let tries = 2; tries; tries--) {
    const used = (connection ??= open());
    try {
      const database = await used;
      if (shownAgain) await shownAgain;
      const transaction = database.transaction(names, mode, { durability: "strict" });
      underWay.add(transaction);
      const result = work(...names.map((name) => transaction.objectStore(name)));
      return await new Promise((resolve) => {
        transaction.oncomplete = () => resolve(result ? result() : true);
        transaction.onabort = () => resolve(undefined);
      }).finally(() => underWay.delete(transaction));
    } catch {
      if (connection === used) connection = null;
    }
  }
  return undefined;
}
