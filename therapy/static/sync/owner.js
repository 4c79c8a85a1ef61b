/** Whose device this is for now, and until when it may keep her day. */
import { now } from "./clock.js";

export const OWNER_KEY = "deftdeck-owner";

/** @returns {{user?: string, until?: number}} */
export function owner() {
  try {
    return JSON.parse(localStorage.getItem(OWNER_KEY)) ?? {};
  } catch {
    return {};
  }
}

export function setOwner(next) {
  try {
    if (next) localStorage.setItem(OWNER_KEY, JSON.stringify(next));
    else localStorage.removeItem(OWNER_KEY);
  } catch {
    // With no storage there is no owner, and nothing is kept.
  }
}

/** A page from the service worker's cache names nobody. */
export const isShell = !document.body.dataset.user;
/** Who this page acts for; empty when nobody is signed in. */
export const user = document.body.dataset.user || (owner().user ?? "");

if (!isShell && owner().user !== user) setOwner({ user });

export const isKeeping = () => owner().user === user && owner().until > now();
