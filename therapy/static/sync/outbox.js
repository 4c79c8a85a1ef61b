/**
 * The one queue for the session screen's writes. An entry is stored on the device first, sent in
 * order, and dropped only when the server says that it is saved. Sending one twice is harmless.
 *
 * @typedef {{id: string, type: string, at: number} & Record<string, any>} Entry
 * @typedef {{user: string, entry: Entry, about: string, draftOf?: string, refused?: string}} Item
 * @typedef {{entry: Entry, saved: boolean, reason?: string, code?: string}} Answer
 */
import { newId, requestJson } from "../site/network.js";
import * as store from "./store.js";

const DOOR = "/sync/";
const BATCH_ENTRIES = 100;
const BATCH_CHARACTERS = 400_000;
const DRAFT_MS = 1200;
const RETRY_MS = [1000, 2000, 4000, 8000];

class Outbox extends EventTarget {
  /** @type {Item[]} */
  #items = [];
  #user = document.body.dataset.user;
  /** @type {Promise<void> | null} */
  #sending = null;
  #known = new Set();
  #held = new Set();
  #unstored = new Set();
  /** Entries whose refusal is for whoever asked, and not for the page's panel. */
  #asked = new Map();
  #draftTimer = 0;
  #failures = 0;
  #retryTimer = 0;

  /** Why the last attempt failed. @type {"" | "offline" | "signed_out" | "server"} */
  trouble = "";

  /** Resolves, with the entries that earlier pages left unsent, before any of them is sent. */
  ready = this.#adoptStored();

  constructor() {
    super();
    addEventListener("online", () => this.flushEveryTab());
    document.addEventListener("visibilitychange", () => this.flushEveryTab());
    addEventListener("beforeunload", (event) => {
      if (this.#items.some((item) => this.#unstored.has(item))) event.preventDefault();
    });
    this.flush();
  }

  /** @returns {Entry[]} */
  get waiting() {
    return this.#items.filter((item) => !item.refused).map((item) => item.entry);
  }

  /** @returns {Item[]} entries that the server would not take, kept for her to settle */
  get refused() {
    return this.#items.filter((item) => item.refused);
  }

  /**
   * @param {{type: string} & Record<string, any>} fields
   * @param {string} [about] what to call the entry if it is refused
   * @returns {Entry}
   */
  add(fields, about = "") {
    const { entry } = this.#enqueue(fields, { about });
    // While the network is down the retry timer sends; a request for each tap would not help.
    if (!this.trouble) this.flush();
    return entry;
  }

  /**
   * For text being typed: stored at every keystroke in place of the last, and sent a moment later.
   * @param {string} draftOf names the text
   * @returns {Entry}
   */
  addDraft(draftOf, fields, about = "") {
    const older = this.#items.filter((item) => item.draftOf === draftOf);
    this.#items = this.#items.filter((item) => !older.includes(item));
    const { entry } = this.#enqueue(fields, { about, draftOf });
    store.settle({ gone: older });
    this.#draftTimer ||= setTimeout(() => {
      this.#draftTimer = 0;
      this.flush();
    }, DRAFT_MS);
    return entry;
  }

  /**
   * For a form: a refusal comes back to be shown beside the field, where the typing still is.
   * With no answer the entry waits like any other, unless it is for `now` or never.
   * @returns {Promise<Answer>}
   */
  async ask(fields, { about = "", now = false } = {}) {
    const item = this.#enqueue(fields, { about }, { stored: !now });
    this.#asked.set(item, {});
    await this.flush();
    const { status, ...answer } = this.#asked.get(item);
    this.#asked.delete(item);
    if (!status && now) await this.discard(item.entry.id);
    return { ...answer, entry: item.entry, saved: status === "saved" };
  }

  #enqueue(fields, labels, { stored = true } = {}) {
    const item = { user: this.#user, ...labels, entry: { id: newId(), at: Date.now(), ...fields } };
    this.#items.push(item);
    this.#known.add(item.entry.id);
    if (stored) store.append(item).then((kept) => kept || this.#unstored.add(item));
    this.#announce();
    return item;
  }

  /** Resolves when everything has been answered, or an attempt has failed. */
  flush() {
    clearTimeout(this.#retryTimer);
    this.#sending ??= this.#sendAll();
    return this.#sending;
  }

  /** Also sends what other tabs have stored since this one opened: they may have been closed. */
  async flushEveryTab() {
    await this.ready;
    await this.#adoptStored();
    return this.flush();
  }

  async #adoptStored() {
    const stored = await store.readAll();
    const left = stored.filter((item) => item.user === this.#user && !this.#known.has(item.entry.id));
    for (const item of left) this.#known.add(item.entry.id);
    this.#items.unshift(...left);
    return left.filter((item) => !item.refused).map((item) => item.entry);
  }

  /** @param {Item} item */
  retry(item) {
    delete item.refused;
    store.settle({ kept: [item] });
    return this.flush();
  }

  /** @param {string} id */
  async discard(id) {
    const gone = this.#items.filter((item) => item.entry.id === id);
    this.#items = this.#items.filter((item) => !gone.includes(item));
    await store.settle({ gone });
    this.#announce();
  }

  async #sendAll() {
    await this.ready;
    this.#held.clear();
    let trouble = "";
    for (let batch = this.#nextBatch(); batch.length && !trouble; batch = this.#nextBatch()) {
      trouble = await this.#send(batch);
    }
    this.trouble = trouble;
    this.#sending = null;
    this.#failures = trouble ? this.#failures + 1 : 0;
    if (trouble) {
      const wait = RETRY_MS[Math.min(this.#failures, RETRY_MS.length) - 1];
      this.#retryTimer = setTimeout(() => this.flush(), wait);
    }
    this.#announce();
  }

  #nextBatch() {
    const batch = [];
    let size = 0;
    for (const item of this.#items) {
      if (item.refused || this.#held.has(item)) continue;
      if (batch.length === BATCH_ENTRIES || size > BATCH_CHARACTERS) break;
      size += JSON.stringify(item.entry).length;
      batch.push(item);
    }
    return batch;
  }

  /** @param {Item[]} batch */
  async #send(batch) {
    let answers;
    try {
      const entries = batch.map((item) => item.entry);
      const response = await requestJson(DOOR, { user: this.#user, sent_at: Date.now(), entries });
      if ([401, 403].includes(response.status)) return "signed_out";
      if (!response.ok) return "server";
      ({ answers } = await response.json());
    } catch {
      return "offline";
    }
    if (answers?.length !== batch.length) return "server";
    const [gone, kept] = [[], []];
    batch.forEach((item, index) => {
      const answer = answers[index];
      if (answer.status === "held") return this.#held.add(item);
      if (this.#asked.has(item)) this.#asked.set(item, answer);
      if (answer.status === "saved" || this.#asked.has(item)) return gone.push(item);
      item.refused = answer.reason;
      return kept.push(item);
    });
    this.#items = this.#items.filter((item) => !gone.includes(item));
    await store.settle({ kept, gone });
    for (const item of kept) this.dispatchEvent(new CustomEvent("refused", { detail: item.entry }));
    this.#announce();
    return "";
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}

/** Fires "change" whenever its state does, and "refused" with an entry as its detail. */
export const outbox = new Outbox();
