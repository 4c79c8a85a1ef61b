/**
 * What the screen shows: the server's latest state of the session, with her unconfirmed entries
 * applied. With no network, it starts from the copy of that state which the device has kept.
 */
import { canKeep, keeper, refreshDay } from "../offline/day.js";
import { forgetDay, forgetSession, keepSession, markSent, readKept } from "../offline/kept.js";
import { findSession, knownHere, withLateChildren } from "../offline/sessions.js";
import { newId, requestJson, within } from "../site/network.js";
import * as clock from "../sync/clock.js";
import { post } from "../sync/endpoint.js";
import { outbox } from "../sync/outbox.js";
import { isKeeping, isShell } from "../sync/owner.js";
import { joinSession } from "./join.js";
import { optimisticState } from "./optimistic.js";

const SESSION_ID = location.pathname.split("/")[2];
const FIRST_ANSWER_MS = 1500;

class SessionState extends EventTarget {
  #confirmed = null;
  /** What the device holds of today, for a child who joins while the server is out of reach. */
  #day = null;
  /** @type {import("../sync/outbox.js").Entry[]} */
  #overlay = [];
  #addedSinceRequest = [];
  #loading = Promise.resolve(true);
  #queued = null;
  #settling = 0;
  #isForgotten = false;

  /** The session as the screen shows it; null until first loaded. */
  now = null;
  /** Whether the server answered when it was last asked. */
  isLive = true;

  constructor() {
    super();
    outbox.addEventListener("refused", () => {
      this.#overlay = withoutRefused(this.#overlay);
      this.refresh();
    });
    outbox.addEventListener("resolved", () => this.refresh());
    keeper.addEventListener("change", () => {
      if (!isKeeping() && isShell && !this.isLive) location.reload();
    });
  }

  /** Shows the session as soon as either the server or the device can. */
  async open() {
    this.#day = (await readKept())?.day;
    const answered = this.refresh();
    if (!isShell) await within(FIRST_ANSWER_MS, answered);
    if (!this.now) await this.#recall();
    if (!this.now) await answered;
  }

  /** @returns {Promise<boolean>} whether the server answered */
  refresh() {
    // On wifi that hangs, requests must not pile up behind each other.
    this.#queued ??= this.#loading.then(async () => {
      this.#queued = null;
      this.isLive = await this.#load();
      this.#publish();
      return this.isLive;
    });
    return (this.#loading = this.#queued);
  }

  /** Sends what is waiting, then reads back what the server made of it. */
  async settle() {
    this.#settling += 1;
    if (this.isRedrafting) this.#publish();
    await outbox.flush();
    const answered = await this.refresh();
    const wasRedrafting = this.isRedrafting;
    this.#settling -= 1;
    if (wasRedrafting) this.#publish();
    return answered && !outbox.trouble;
  }

  /** Whether the server is about to replace the drafted notes, having just been sent results or times. */
  get isRedrafting() {
    const changesDraft = ({ type }) => !type.startsWith("note");
    return this.#settling > 0 && this.isLive && !outbox.trouble && this.#overlay.some(changesDraft);
  }

  send(fields, about, labels) {
    this.#applyLocally(outbox.add(fields, about, { ...labels, ...this.#labels }));
  }

  sendDraft(draftOf, fields, about) {
    const isSame = (entry) => entry.type === fields.type && entry.participant === fields.participant && entry.section === fields.section;
    this.#overlay = this.#overlay.filter((entry) => !isSame(entry));
    this.#applyLocally(outbox.addDraft(draftOf, fields, about, this.#labels));
  }

  /** For forms. @returns {Promise<import("../sync/outbox.js").Answer>} */
  async ask(fields, options) {
    const answer = await outbox.ask(fields, { ...options, ...this.#labels });
    if (answer.saved) await this.refresh();
    else if (!answer.reason && !options?.now) this.#applyLocally(answer.entry);
    return answer;
  }

  /** @returns {Promise<string>} why the child did not join */
  async join(client) {
    this.#day = (await readKept())?.day;
    const problem = await joinSession(this.now.session.id, client, (fields, about) => this.send(fields, about));
    if (!problem) this.settle();
    return problem;
  }

  visit(id) {
    return this.now.visits.find((visit) => visit.id === id);
  }

  /** The present, in the session's own time. */
  get time() {
    return clock.steady() + clock.offsetIn(this.now);
  }

  /** The clinic's wall clock at a moment. */
  wallTime(moment) {
    const style = { hour: "numeric", minute: "2-digit", timeZone: this.now.time_zone };
    return new Intl.DateTimeFormat(document.documentElement.lang, style).format(moment);
  }

  get #labels() {
    return { notToday: !this.now.may_keep };
  }

  #applyLocally(entry) {
    this.#overlay.push(entry);
    this.#addedSinceRequest.push(entry);
    this.#publish();
  }

  async #recall() {
    const known = await knownHere();
    const found = known && findSession(known.sessions, SESSION_ID);
    if (!found || this.now) return;
    this.isLive = false;
    [this.#confirmed, this.#overlay] = [found, known.entries];
    this.#publish();
  }

  async #load() {
    await outbox.ready;
    const mark = await markSent();
    // Whatever was saved before the request is in its answer; the rest must still be applied here.
    const since = (this.#addedSinceRequest = []);
    const waiting = outbox.waiting;
    const startIsUnsent = outbox.unsent.some(({ entry }) => entry.type === "start" && entry.session === SESSION_ID);
    let loaded;
    try {
      const askedAt = performance.now();
      const response = await requestJson(`${location.pathname}state/`);
      if (response.status === 404 && !startIsUnsent) await this.#forget();
      if (response.status === 423 && (await response.json()).error === "child_mode") document.dispatchEvent(new Event("pin-needed"));
      if (!response.ok) return false;
      loaded = await response.json();
      clock.check(loaded, askedAt);
    } catch {
      return false;
    }
    this.#overlay = withoutRefused([...waiting, ...since]);
    if (loaded.session.started_at !== null && loaded.session.ended_at === null) registerClock(loaded);
    keepSession(loaded, mark);
    // Another tablet had started the same session, and the server has made the two one.
    if (loaded.session.id !== SESSION_ID) location.replace(`/sessions/${loaded.session.id}/${location.hash}`);
    else this.#confirmed = loaded;
    return true;
  }

  /** The child has left her caseload, or the record is gone. It leaves the device and the screen. */
  async #forget() {
    if (!this.#isForgotten) {
      this.#isForgotten = true;
      await forgetSession(SESSION_ID);
      if (canKeep && !(await refreshDay())) await forgetDay();
    }
    if (!this.#confirmed) return;
    // Today shows what was not saved, which “Not found” would not.
    if (outbox.unsent.length) location.replace("/");
    else location.reload();
  }

  #publish() {
    if (!this.#confirmed) return;
    this.now = optimisticState(withLateChildren(this.#day, this.#confirmed, this.#overlay), this.#overlay);
    this.dispatchEvent(new Event("change"));
  }
}

/** Registers this device's clock with a session that it did not start, before any clock can jump. */
function registerClock(loaded) {
  const { clock: name, sent_at: at } = clock.report();
  if (name in loaded.clocks) return;
  loaded.clocks[name] = clock.offsetIn(loaded);
  // Not queued: it says nothing once it is late, and her next entry does the same.
  post([{ entry: { id: newId(), type: "watch", session: loaded.session.id, at } }]);
}

function withoutRefused(entries) {
  const refused = new Set(outbox.refused.map((item) => item.entry.id));
  return entries.filter(({ id }) => !refused.has(id));
}

/** Fires "change" whenever `state.now` is replaced. */
export const state = new SessionState();
