/** This device's IndexedDB. docs/offline.md says what each store holds. */

/** @type {Promise<IDBDatabase | null> | null} */
let connection = null;

function open() {
  return new Promise((resolve) => {
    const opening = indexedDB.open("deftdeck", 2);
    opening.onupgradeneeded = ({ oldVersion }) => {
      const database = opening.result;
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
      const transaction = (await used).transaction(names, mode, { durability: "strict" });
      const result = work(...names.map((name) => transaction.objectStore(name)));
      return await new Promise((resolve) => {
        transaction.oncomplete = () => resolve(result ? result() : true);
        transaction.onabort = () => resolve(undefined);
      });
    } catch {
      if (connection === used) connection = null;
    }
  }
  return undefined;
}
