/** A session as the screen shows it: the server's word on it, with later entries laid over that. */
import { resultsOf } from "./totals.js";

const PRESENT = ["delivered", "make_up"];

/** How each type of entry looks before the server confirms it. Each may be applied twice. */
const EFFECTS = {
  tap: (entry, visit) => visit.taps.set(entry.id, visit.taps.get(entry.id) ?? entry),
  undo: (entry, visit) => EFFECTS.tap({ ...entry, kind: "undo" }, visit),
  attendance: ({ attendance, makes_up }, visit) => Object.assign(visit, { attendance, makes_up, removed: false }),
  remove: (_entry, visit) => (visit.removed = true),
  moment: (entry, visit) => (visit.ended_at = entry.arrived ? null : entry.at),
  pause(entry, _visit, { pauses }) {
    const open = pauses.find(([, end]) => end === null);
    if (entry.paused && !open) pauses.push([Math.max(entry.at, ...pauses.flat()), null]);
    if (!entry.paused && open) open[1] = Math.max(entry.at, open[0]);
  },
  end: (entry, _visit, session) => (session.ended_at ??= entry.at),
  reopen: (_entry, _visit, session) => (session.ended_at = null),
  details: ({ service, place, is_practice }, _visit, session) => Object.assign(session, { service, place, is_practice }),
  note({ section, text, editor, count }, { note }) {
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

/** @param {import("../sync/outbox.js").Entry[]} entries of any session; others' are passed over */
export function pictureOf(confirmed, entries) {
  const session = structuredClone(confirmed.session);
  const visits = confirmed.visits.map((visit) => ({
    ...visit, taps: new Map(visit.taps.map((tap) => [tap.id, tap])), note: structuredClone(visit.note),
  }));
  const real = (id) => confirmed.aliases[id] ?? id;
  for (const entry of entries) {
    const visit = visits.find((each) => each.id === real(entry.participant));
    if (visit ? !visit.locked : real(entry.session) === session.id) EFFECTS[entry.type]?.(entry, visit, session);
  }
  session.running = session.started_at !== null && session.ended_at === null;
  session.paused = session.running && session.pauses.some(([, end]) => end === null);
  for (const visit of visits) {
    visit.present = PRESENT.includes(visit.attendance) && !visit.removed;
    visit.taps = [...visit.taps.values()];
    visit.results = resultsOf(visit.taps);
  }
  return { ...confirmed, session, visits };
}
