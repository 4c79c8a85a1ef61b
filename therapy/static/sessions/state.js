/**
 * What the screen shows: the server's last word on the session, with her unconfirmed entries laid
 * over it. Times in it are on this device's clock.
 */
import { requestJson } from "../site/network.js";
import { outbox } from "../sync/outbox.js";
import { resultsOf } from "./totals.js";

const PRESENT = ["delivered", "make_up"];

/** How each type of entry looks before the server confirms it. Each may be applied twice. */
const EFFECTS = {
  tap: (entry, visit) => addTap(visit, entry),
  undo: (entry, visit) => addTap(visit, { ...entry, kind: "undo" }),
  attendance: ({ attendance, makes_up }, visit) => Object.assign(visit, { attendance, makes_up, removed: false }),
  remove: (_entry, visit) => (visit.removed = true),
  moment: (entry, visit) => (visit.ended_at = entry.arrived ? null : entry.at),
  pause(entry, _visit, { pauses }) {
    const open = pauses.find(([, end]) => end === null);
    if (entry.paused && !open) pauses.push([entry.at, null]);
    if (!entry.paused && open) open[1] = entry.at;
  },
  end: (entry, _visit, session) => (session.ended_at ??= entry.at),
  reopen: (_entry, _visit, session) => (session.ended_at = null),
  details: ({ service, place, is_practice }, _visit, session) => Object.assign(session, { service, place, is_practice }),
  note({ section, text, editor, count }, { note, locked }) {
    if (locked) return;
    note.revisions[section] = `${editor}:${count}`;
    if (text === null) delete note.typed[section];
    else note.typed[section] = text;
    if (text === null && section === "objective") note.objective_is_stale = false;
  },
  note_format: (entry, { note }) => (note.format = entry.format),
  note_confirm: (_entry, { note }) => (note.objective_is_stale = false),
  note_settle({ section, revision }, { note }) {
    note.displaced = note.displaced?.filter((each) => each.section !== section || each.id !== revision);
  },
};

function addTap(visit, tap) {
  if (!visit.taps.some((each) => each.id === tap.id)) visit.taps.push(tap);
}

class SessionState extends EventTarget {
  #confirmed = null;
  /** @type {import("../sync/outbox.js").Entry[]} */
  #overlay = [];
  #loading = Promise.resolve(true);
  #clockError = 0;

  /** The current picture; null until first loaded. */
  now = null;

  constructor() {
    super();
    outbox.addEventListener("refused", ({ detail }) => {
      this.#overlay = this.#overlay.filter((entry) => entry.id !== detail.id);
      this.refresh();
    });
  }

  /** @returns {Promise<boolean>} whether the server answered */
  refresh() {
    this.#loading = this.#loading.then(() => this.#load());
    return this.#loading;
  }

  /** Sends what is waiting, then reads back what the server made of it. */
  async settle() {
    await outbox.flushEveryTab();
    return (await this.refresh()) && !outbox.trouble;
  }

  send(fields, about) {
    this.#lay(outbox.add(fields, about));
  }

  sendDraft(draftOf, fields, about) {
    const isSame = (entry) => entry.type === fields.type && entry.participant === fields.participant && entry.section === fields.section;
    this.#overlay = this.#overlay.filter((entry) => !isSame(entry));
    this.#lay(outbox.addDraft(draftOf, fields, about));
  }

  /** For forms. @returns {Promise<import("../sync/outbox.js").Answer>} */
  async ask(fields, options) {
    const answer = await outbox.ask(fields, options);
    if (answer.saved) await this.refresh();
    else if (!answer.reason && !options?.now) this.#lay(answer.entry);
    return answer;
  }

  visit(id) {
    return this.now.visits.find((visit) => visit.id === id);
  }

  /** The clinic's wall clock at a moment on this device's clock. */
  wallTime(moment, { forInput = false } = {}) {
    const style = forInput ? { hour: "2-digit", hourCycle: "h23" } : { hour: "numeric" };
    const format = new Intl.DateTimeFormat(forInput ? "en-GB" : document.documentElement.lang, {
      ...style, minute: "2-digit", timeZone: this.now.time_zone,
    });
    return format.format(moment + this.#clockError);
  }

  #lay(entry) {
    this.#overlay.push(entry);
    this.#publish();
  }

  async #load() {
    await outbox.ready;
    // Whatever was saved before the request is in its answer; the rest stays laid over it.
    const before = new Set(this.#overlay);
    const waiting = outbox.waiting;
    let loaded;
    try {
      const response = await requestJson(`${location.pathname}state/`);
      if (!response.ok) return false;
      loaded = await response.json();
    } catch {
      return false;
    }
    const since = this.#overlay.filter((entry) => !before.has(entry) && !waiting.includes(entry));
    const refused = outbox.refused.map((item) => item.entry);
    this.#overlay = [...waiting, ...since].filter((entry) => !refused.includes(entry));
    this.#clockError = loaded.now - Date.now();
    this.#confirmed = this.#onDeviceClock(loaded);
    this.#publish();
    return true;
  }

  #onDeviceClock(loaded) {
    const shift = (moment) => (moment === null ? null : moment - this.#clockError);
    for (const span of [loaded.session, ...loaded.visits]) {
      Object.assign(span, { started_at: shift(span.started_at), ended_at: shift(span.ended_at) });
    }
    loaded.session.pauses = loaded.session.pauses.map((pause) => pause.map(shift));
    for (const visit of loaded.visits) for (const tap of visit.taps) tap.at = shift(tap.at);
    return loaded;
  }

  #publish() {
    const { session, visits } = this.#confirmed;
    const now = {
      ...this.#confirmed,
      session: structuredClone(session),
      visits: visits.map((visit) => ({ ...visit, taps: [...visit.taps], note: structuredClone(visit.note) })),
    };
    for (const entry of this.#overlay) {
      const visit = now.visits.find((each) => each.id === entry.participant);
      if (visit || entry.session === session.id) EFFECTS[entry.type]?.(entry, visit, now.session);
    }
    now.session.running = now.session.started_at !== null && now.session.ended_at === null;
    now.session.paused = now.session.running && now.session.pauses.some(([, end]) => end === null);
    for (const visit of now.visits) {
      visit.present = PRESENT.includes(visit.attendance) && !visit.removed;
      visit.results = resultsOf(visit.taps);
    }
    this.now = now;
    this.dispatchEvent(new Event("change"));
  }
}

/** Fires "change" whenever `state.now` is replaced. */
export const state = new SessionState();
