/** Starts a session in one tap, from any button marked data-start, and opens it. */
import { newId } from "../site/network.js";
import { element, word } from "../site/dom.js";
import { outbox } from "../sync/outbox.js";

let starting = false;

/**
 * @param {{clients: string[], makesUp?: string} & Record<string, any>} plan
 * @returns {Promise<string>} why it did not start; when it does, the page is left
 */
export async function startSession({ clients, makesUp, ...details }) {
  if (starting) return "";
  starting = true;
  const session = newId();
  const participants = clients.map((client) => ({ id: newId(), client, makes_up: makesUp }));
  const entry = { type: "start", session, participants, unless_running: !details.is_practice, ...details };
  const answer = await outbox.ask(entry, { now: true });
  if (answer.saved || (answer.code === "running" && clients.length === 1)) {
    location.assign(`/sessions/${answer.session ?? session}/`);
    return "";
  }
  starting = false;
  return answer.reason ?? word("cannot-start");
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-start]");
  if (!button) return;
  const { clients, service, place, slot, plannedOn, makesUp } = button.dataset;
  const plan = { service, place, slot: slot || null, planned_on: plannedOn, makesUp: makesUp || null };
  const problem = await startSession({ clients: clients.trim().split(/\s+/), ...plan });
  if (!problem) return;
  document.querySelector("[data-start-problem]")?.remove();
  const notice = element("p", { className: "notice error", role: "alert", textContent: problem });
  notice.dataset.startProblem = "";
  button.parentElement.append(notice);
});

addEventListener("pageshow", () => (starting = false));
