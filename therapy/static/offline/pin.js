/** Unlocks this device with her PIN when the server cannot be asked. */
import { keep, recall } from "../site/storage.js";
import { transact } from "../sync/database.js";
import { isKeeping } from "../sync/owner.js";

export const CHILD_MODE_FLAG = "deftdeck-child-mode";
/** A game's unanswered moves, `{game, actions}`, and its clock, `{game, ms}`. Both outlive the tab. */
export const UNSENT_MOVES = "deftdeck-unsent-moves";
export const GAME_CLOCK = "deftdeck-game-clock";
const MOST_TRIES = 5;

/** What goes to the server with her PIN. */
export const lastOfGame = () => ({ unsent: recall("localStorage", UNSENT_MOVES), clock: recall("localStorage", GAME_CLOCK) });

export function forgetGame() {
  for (const key of [UNSENT_MOVES, GAME_CLOCK]) keep("localStorage", key, null);
}

function changeCheck(change) {
  return transact(["kept"], "readwrite", (kept) => {
    const request = kept.get("pin");
    request.onsuccess = () => request.result && kept.put({ ...request.result, wrong: change(request.result.wrong) }, "pin");
    return () => request.result;
  });
}

/** @returns {Promise<"right" | "wrong" | "unknown">} unknown: only the server can tell */
export async function unlockHere(pin) {
  // The try is counted first, so that a reload cannot take it back.
  const check = isKeeping() && (await changeCheck((wrong) => wrong + 1));
  if (!check || check.wrong >= MOST_TRIES) return "unknown";
  const bytes = (text) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(pin), "PBKDF2", false, ["deriveBits"]);
  const recipe = { name: "PBKDF2", hash: "SHA-256", salt: bytes(check.salt), iterations: check.iterations };
  const digest = new Uint8Array(await crypto.subtle.deriveBits(recipe, key, 256));
  if (!check.begins.every((byte, index) => byte === digest[index])) return "wrong";
  await changeCheck(() => 0);
  localStorage.removeItem(CHILD_MODE_FLAG);
  return "right";
}
