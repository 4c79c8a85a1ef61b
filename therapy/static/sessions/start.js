/** Starts a session in one tap, from any button marked data-start, and opens it. */
import { readKept } from "../offline/kept.js";
import { keep, recall } from "../site/storage.js";
import { element, word } from "../site/dom.js";
import { newId, PATIENCE_MS } from "../site/network.js";
import { outbox } from "../sync/outbox.js";
import { isShell } from "../sync/owner.js";
import { joinSession } from "./join.js";

const WAITING = "deftdeck-start";
const { choosePin } = document.getElementById("idle-cover").dataset;
let starting = false;

/**
 * @param {{clients: string[], makesUp?: string, joins?: string} & Record<string, any>} plan
 * @returns {Promise<string>} why it did not start; when it does, the page is left
 */
export async function startSession({ clients, makesUp, ...details }) {
  if (starting) return "";
  if (choosePin) return askForPin({ clients, makesUp, ...details });
  starting = true;
  if (details.joins) return join(details.joins, clients[0]);
  const participants = clients.map((client) => ({ id: newId(), client }));
  // One id for both tries: the first may have arrived, though its answer did not.
  const start = { id: newId(), type: "start", session: newId(), participants, ...details };
  const kept = await readKept();
  const children = clients.map((client) => kept?.day.children.find(({ id }) => id === client));
  const canStartHere = children.every(Boolean);

  let answer = {};
  if (!(canStartHere && isShell)) {
    const seats = participants.map((each) => ({ ...each, makes_up: makesUp }));
    const entry = { ...start, participants: seats, unless_running: !details.is_practice };
    answer = await outbox.ask(entry, { now: true, patience: canStartHere && PATIENCE_MS });
  }
  const goesOnAlone = canStartHere && !answer.saved && !answer.reason;
  if (goesOnAlone) {
    const name = children.map((child) => child.name).join(", ");
    outbox.add({ ...start, at: answer.entry?.at, offline: true }, word("about-start", { name }));
    // By itself, so that the session is stored even if someone has made that visit up meanwhile.
    const makeUp = { type: "attendance", participant: participants[0].id, attendance: "make_up", makes_up: makesUp };
    if (makesUp) outbox.add(makeUp, word("about-make-up", { name }));
  }
  if (goesOnAlone || answer.saved || (answer.code === "running" && clients.length === 1)) {
    location.assign(`/sessions/${answer.session ?? start.session}/`);
    return "";
  }
  starting = false;
  return answer.reason ?? word(kept ? "not-kept" : "cannot-start");
}

async function join(session, client) {
  const problem = await joinSession(session, client);
  if (problem) starting = false;
  else location.assign(`/sessions/${session}/`);
  return problem;
}

/** The session starts when she is sent back here, so choosing a PIN adds nothing to its minutes. */
function askForPin(plan) {
  keep("sessionStorage", WAITING, plan);
  location.assign(`${choosePin}?${new URLSearchParams({ next: `${location.pathname}${location.search}#start` })}`);
  return "";
}

async function startWaiting() {
  history.replaceState(history.state, "", location.pathname + location.search);
  const plan = recall("sessionStorage", WAITING);
  keep("sessionStorage", WAITING, null);
  const problem = plan && (await startSession(plan));
  if (problem) document.querySelector("main").prepend(problemNotice(problem));
}

function problemNotice(problem) {
  document.querySelector("[data-start-problem]")?.remove();
  const notice = element("p", { className: "notice error", role: "alert", textContent: problem });
  notice.dataset.startProblem = "";
  return notice;
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-start]");
  if (!button) return;
  const { clients, service, place, slot, plannedOn, makesUp, joins } = button.dataset;
  const plan = { service, place, slot: slot || null, planned_on: plannedOn, makesUp: makesUp || null, joins };
  const problem = await startSession({ clients: clients.trim().split(/\s+/), ...plan });
  if (problem) button.parentElement.append(problemNotice(problem));
});

addEventListener("pageshow", () => (starting = false));
if (location.hash === "#start" && !choosePin) startWaiting().catch(() => {});
