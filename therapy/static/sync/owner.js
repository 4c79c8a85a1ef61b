/** Whose device this is for now, and until when it may keep her day. */
import { keep, recall } from "../site/storage.js";
import { now } from "./clock.js";

export const OWNER_KEY = "deftdeck-owner";

/** @returns {{user?: string, until?: number}} */
export const owner = () => recall("localStorage", OWNER_KEY) ?? {};
export const setOwner = (next) => keep("localStorage", OWNER_KEY, next);

/** A page from the service worker's cache names nobody. */
export const isShell = !document.body.dataset.user;
/** Who this page acts for; empty when nobody is signed in. */
export const user = document.body.dataset.user || (owner().user ?? "");

if (!isShell && owner().user !== user) setOwner({ user });

export const isKeeping = () => owner().user === user && owner().until > now();
