/** The cover itself. The page under it is hidden, not left, so nothing that she typed is lost. */
import { unlockHere } from "../offline/pin.js";
import { fromTemplate, part, showText } from "../site/dom.js";
import { transact } from "../sync/database.js";
import { isKeeping, isShell, user } from "../sync/owner.js";
import { cookie, recall } from "./memory.js";

const TIMEOUT_MS = 15_000;

export const settings = document.getElementById("idle-cover").dataset;
let dialog = null;

export const isCovered = () => dialog !== null;

/**
 * @param {"idle" | "signed_out" | "offline"} why
 * @param {() => void} onUnlocked
 */
export function cover(why, onUnlocked) {
  if (!dialog) open(onUnlocked);
  if (dialog.dataset.asked !== why) explain((dialog.dataset.asked = why));
}

export function uncover() {
  if (!dialog) return;
  const closing = dialog;
  dialog = null;
  document.documentElement.classList.remove("covered");
  closing.close();
  closing.remove();
}

function open(onUnlocked) {
  dialog = document.body.appendChild(fromTemplate("idle-cover"));
  dialog.addEventListener("cancel", (event) => event.preventDefault());
  dialog.addEventListener("close", ({ target }) => target === dialog && dialog.showModal());
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  const form = part(dialog, "unlock");
  form.onsubmit = async (event) => {
    event.preventDefault();
    const button = form.querySelector("button");
    button.disabled = true;
    const problem = await (["offline", "unchecked"].includes(dialog.dataset.why) ? unlockWithNoServer : unlock)(form);
    button.disabled = false;
    showText(part(form, "problem"), problem);
    if (!problem) return onUnlocked();
    const wanted = form.elements[part(form, "code").hidden ? "password" : "code"];
    wanted.value = "";
    return wanted.focus();
  };
  const running = recall("session");
  if (running && running !== location.pathname) Object.assign(part(dialog, "session"), { hidden: false, href: running });
  document.documentElement.classList.add("covered");
  dialog.showModal();
}

async function explain(asked) {
  const shown = dialog;
  // A page that the service worker made must not stop her day for want of a PIN to check.
  const why = asked === "offline" && isShell && !(await canCheckPin()) ? "unchecked" : asked;
  shown.dataset.why = why;
  for (const each of shown.querySelectorAll("[data-when]")) each.hidden = !each.dataset.when.split(" ").includes(why);
  part(shown, "today").hidden = why !== "offline" || isShell || !navigator.serviceWorker?.controller;
  shown.querySelector(".field:not([hidden]) input")?.focus();
}

async function canCheckPin() {
  const read = (kept) => {
    const request = kept.get("pin");
    return () => request.result;
  };
  return isKeeping() && Boolean(await transact(["kept"], "readonly", read));
}

/** @returns {Promise<string>} why not */
async function unlock(form) {
  const response = await fetch(settings.unlock, {
    method: "POST",
    body: new URLSearchParams(new FormData(form)),
    headers: { Accept: "application/json", "X-CSRFToken": cookie("csrftoken") },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!answer) return askTheDevice(form);
  // Somebody else signed in: the page under the cover is not hers.
  if (response.ok && answer.user !== user && !document.getElementById("held")) return new Promise(() => location.reload());
  if (response.ok) return "";
  if (answer.error === "signed_out") cover("signed_out");
  if (answer.error === "code_needed") part(form, "code").hidden = false;
  else if (answer.error !== "wrong_code") part(form, "code").hidden = true;
  return answer.message ?? part(form, "problem").dataset.unreachable;
}

async function unlockWithNoServer(form) {
  if (dialog.dataset.why === "unchecked") return "";
  return (await canCheckPin()) ? askTheDevice(form, unlock) : unlock(form);
}

async function askTheDevice(form, otherwise) {
  const { wrong, unreachable } = part(form, "problem").dataset;
  const typed = form.elements.password.value;
  const verdict = /^\d{4,8}$/.test(typed) ? await unlockHere(typed) : "unknown";
  if (verdict === "unknown") return otherwise ? otherwise(form) : unreachable;
  return verdict === "right" ? "" : wrong;
}
