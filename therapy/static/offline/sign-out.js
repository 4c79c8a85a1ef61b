/** Signing out wipes the device. What the server does not have stays, sealed, unless she deletes it. */
import { part, word } from "../site/dom.js";
import { isReachable, PATIENCE_MS, requestJson, within } from "../site/network.js";
import { outbox } from "../sync/outbox.js";
import { isShell, setOwner, user } from "../sync/owner.js";
import { inWords } from "../sync/refusals.js";
import { canSeal, forgetKey, sealAll } from "../sync/sealing.js";
import { forgetDay } from "./kept.js";

const OWED_KEY = "deftdeck-sign-out";
const dialog = document.getElementById("unsent");
const { signOut: SIGN_OUT, signIn: SIGN_IN } = dialog.dataset;

async function leave({ keep = false } = {}) {
  if (!keep) await outbox.discard(outbox.unsent);
  await forgetDay();
  setOwner(null);
  // Sealing forgets the key. If it fails, the key stays for the sign-in page to try again.
  if (keep) await sealAll();
  try {
    sessionStorage.clear();
    if (!keep) forgetKey();
    // Only the server can end a sign-in. If it cannot be reached, the next page that it sends does.
    localStorage.setItem(OWED_KEY, user);
  } catch {
    // With no storage, nothing was kept.
  }
  if (await isReachable()) await tellServer();
  location.replace(SIGN_IN);
}

async function tellServer() {
  const response = await requestJson(SIGN_OUT, {}).catch(() => null);
  if (response?.ok && isOwed()) localStorage.removeItem(OWED_KEY);
  return Boolean(response?.ok);
}

function isOwed() {
  try {
    return localStorage.getItem(OWED_KEY) === user;
  } catch {
    return false;
  }
}

document.addEventListener("submit", async (event) => {
  if (event.target.getAttribute("action") !== SIGN_OUT) return;
  event.preventDefault();
  await within(PATIENCE_MS, outbox.flush());
  const { unsent } = outbox;
  if (!unsent.length) return leave();
  const canKeep = canSeal() && !outbox.isAtRisk;
  part(dialog, "count").textContent = word(canKeep ? "unsent-kept" : "unsent-count", { count: unsent.length });
  part(dialog, "keep").hidden = !canKeep;
  part(dialog, "stay").classList.toggle("primary", !canKeep);
  dialog.querySelector("[data-copy]").dataset.copy = inWords(unsent);
  return dialog.showModal();
});
part(dialog, "stay").onclick = () => dialog.close();
part(dialog, "keep").onclick = () => leave({ keep: true });
part(dialog, "leave").onclick = () => leave();

if (!isShell && isOwed()) {
  document.body.hidden = true;
  setOwner(null);
  tellServer().then((told) => (told ? location.replace(SIGN_IN) : (document.body.hidden = false)));
}
