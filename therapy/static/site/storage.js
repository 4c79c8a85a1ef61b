/** The browser's storage, which may be full or switched off. A page goes on without it. */

/** @param {"localStorage" | "sessionStorage"} where */
export function recall(where, key) {
  try {
    return JSON.parse(window[where].getItem(key));
  } catch {
    return null;
  }
}

/** A value of null forgets it. */
export function keep(where, key, value) {
  try {
    if (value === null) window[where].removeItem(key);
    else window[where].setItem(key, JSON.stringify(value));
  } catch {
    // The page still has the value, until it is closed.
  }
}
