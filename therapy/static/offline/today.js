/** Today, from what the device has kept. The service worker shows it in place of a page that fails. */
import { optimisticState } from "../sessions/optimistic.js";
import "../sessions/start.js";
import { element, fromTemplate, part, setText, showList, showText, word } from "../site/dom.js";
import { isReachable } from "../site/network.js";
import { outbox } from "../sync/outbox.js";
import { isShell, user } from "../sync/owner.js";
import { markMissed } from "./absences.js";
import { keeper } from "./day.js";
import { knownHere } from "./sessions.js";
import "./still-away.js";
import { keptInWords } from "./summary.js";

const RETRY_MS = 5000;
const page = document.getElementById("main");
const path = location.pathname;

async function show() {
  const known = await knownHere();
  part(page, "nothing").hidden = Boolean(known);
  part(page, "day").hidden = !known;
  setText(part(page, "heading"), known?.day.heading ?? "");
  showText(part(page, "summary"), known ? keptInWords(known) : "");
  const { day, entries = [], sessions = [] } = known ?? {};
  const states = sessions.map((each) => optimisticState(each, entries)).filter(({ visits }) => visits.some(({ removed }) => !removed));
  const rows = states.map(({ session, visits, time_zone }) => ({
    id: session.id, running: session.running, names: visits.map(({ name }) => name).join(", "),
    time: new Intl.DateTimeFormat(document.documentElement.lang, { timeStyle: "short", timeZone: time_zone }).format(session.started_at),
  }));
  const busy = states.filter(({ session }) => session.running).flatMap(({ visits }) => visits.map(({ client }) => client));
  const planned = (day?.planned ?? []).map((plan) => withSeats(plan, day, entries, states)).filter(({ seats }) => seats.length);
  const stillPlanned = planned.flatMap(({ seats, running }) => seats.filter(({ missed }) => running || !missed).map(({ id }) => id));
  const others = (day?.children ?? []).filter(({ id }) => !busy.includes(id) && !stillPlanned.includes(id));

  fill("running", rows.filter(({ running }) => running), (row) => sessionRow("running-session", row));
  fill("planned", planned, plannedRow);
  fill("others", others.map(({ id, name }) => ({ id, name })), childRow);
  fill("ended", rows.filter(({ running }) => !running), (row) => sessionRow("ended-session", row));
}

function fill(name, items, build) {
  showList(part(page, name), items, build);
  part(page, name).closest("section").hidden = !items.length;
}

/** The children still to be seen, and those whom she has marked as missed on this device. */
function withSeats(plan, day, entries, states) {
  const its = entries.filter(({ slot, planned_on }) => slot === plan.slot && planned_on === plan.planned_on);
  const undone = entries.filter(({ type }) => type === "remove").map(({ participant }) => participant);
  const started = its.flatMap(({ participants = [] }) => participants.filter(({ id }) => !undone.includes(id)).map(({ client }) => client));
  const ids = [plan.running, ...its.map(({ session }) => session)];
  const group = states.filter(({ session, aliases }) => ids.some((id) => id && (id === session.id || id in aliases)));
  const joined = group.flatMap(({ visits }) => visits.filter(({ removed }) => !removed).map(({ client }) => client));
  const running = group.find(({ session }) => session.running)?.session.id;
  const seats = plan.clients.filter((id) => !started.includes(id) && !joined.includes(id)).map((id) => ({
    id,
    name: day.children.find((child) => child.id === id).name,
    missed: its.findLast(({ type, client, participant }) => type === "missed" && client === id && !undone.includes(participant)),
  }));
  // A child who is started after she was marked as missed has turned up.
  const turnedUp = ({ id, missed }) => missed && entries.slice(entries.indexOf(missed)).some(
    ({ type, slot, participants }) => type === "start" && !slot && participants.some((seat) => seat.client === id && !undone.includes(seat.id)));
  return { ...plan, seats: seats.filter((seat) => !turnedUp(seat)), running };
}

function sessionRow(template, { id, names, time }) {
  const row = fromTemplate(template);
  part(row, "names").textContent = names;
  part(row, "time").textContent = word(template, { time });
  row.querySelector("a").href = `/sessions/${id}/`;
  return row;
}

function labelled(button, name) {
  button.append(element("span", { className: "unseen", textContent: ` ${name}` }));
  return button;
}

function plannedRow({ slot, planned_on, time, minutes, service, place, seats, running }) {
  const row = fromTemplate("planned-session");
  part(row, "time").textContent = time;
  part(row, "minutes").textContent = word("planned-minutes", { count: minutes });
  showText(part(row, "place"), place);
  part(row, "place").before(...seats.map((seat) => seatRow(seat, { slot, planned_on }, running)));
  const waiting = seats.filter(({ missed }) => !missed);
  const start = labelled(row.querySelector(".go [data-start]"), waiting.map(({ name }) => name).join(", "));
  Object.assign(start.dataset, { clients: waiting.map(({ id }) => id).join(" "), service, place, slot, plannedOn: planned_on });
  start.hidden = !waiting.length || Boolean(running);
  row.classList.toggle("under-way", Boolean(running));
  return row;
}

function seatRow({ id, name, missed }, occurrence, running) {
  const row = fromTemplate(missed ? "missed-seat" : "open-seat");
  part(row, "name").textContent = name;
  const first = labelled(row.querySelector("button"), name);
  if (missed) {
    part(row, "why").textContent = word(`attendance-${missed.attendance}`);
    first.onclick = () => outbox.add({ type: "remove", participant: missed.participant }, word("about-unmissed", { name }));
  }
  for (const button of row.querySelectorAll("button[value]")) {
    button.onclick = () => markMissed({ ...occurrence, client: id, attendance: button.value }, name);
  }
  if (running) {
    const join = labelled(fromTemplate("join-button"), name);
    Object.assign(join.dataset, { clients: id, joins: running });
    row.append(join);
  }
  return row;
}

function childRow({ id, name }) {
  const row = fromTemplate("other-child");
  part(row, "name").textContent = name;
  labelled(row.querySelector("button"), name).dataset.clients = id;
  return row;
}

/** This page never reloads by itself, which could move a button as she taps it. */
async function watchForServer() {
  const isBack = await isReachable();
  part(page, "away").hidden = part(page, "still-away").hidden = isBack;
  part(page, "back").hidden = !isBack;
  setTimeout(watchForServer, RETRY_MS);
}

const isGame = /^\/play\/|^\/visits\/[^/]+\/play\//.test(path);
part(page, "no-games").hidden = !isGame;
part(page, "no-page").hidden = isGame || ["/", "/offline/today/", "/accounts/login/"].includes(path);
part(page, "live").href = path === "/" || path.startsWith("/offline/") ? "/?live" : location.href.split("#")[0];
page.querySelector("form").hidden = !(user && isShell);
outbox.addEventListener("change", show);
keeper.addEventListener("change", show);
addEventListener("pageshow", show);
show();
watchForServer();
