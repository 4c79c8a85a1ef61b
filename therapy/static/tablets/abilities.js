/** Tells what this device can do here, by trying it. */
import { askToPersist } from "../sync/database.js";
import { isApple, showFacts, whenInView } from "./facts.js";

const { probe } = document.getElementById("abilities").dataset;

/**
 * A page past a certificate warning counts as secure, but may not register a worker.
 * @returns {Promise<"works" | "plain" | "untrusted" | "limited" | "unknown">}
 */
async function tryWorker() {
  if (!isSecureContext) return "plain";
  if (!navigator.serviceWorker) return "limited";
  try {
    await (await navigator.serviceWorker.register(probe)).unregister();
    return "works";
  } catch (error) {
    const reached = await fetch(probe, { cache: "no-store" }).catch(() => null);
    if (!reached) return "unknown";
    return error.name === "SecurityError" && location.protocol === "https:" ? "untrusted" : "limited";
  }
}

whenInView(async () => {
  const worker = await tryWorker();
  if (worker === "unknown") return;
  // Until iPadOS 18.4, which also brought Iterator, an installed app is granted a lock that does nothing.
  const awake = "wakeLock" in navigator && !(isApple && !window.Iterator);
  const offline = worker === "works";
  showFacts({
    ready: offline && awake,
    lacking: !(offline && awake),
    trusted: offline && location.protocol === "https:",
    plain: worker === "plain",
    untrusted: worker === "untrusted",
    limited: worker === "limited",
    "no-offline": !offline,
    "no-install": worker === "plain" || worker === "untrusted",
    "no-wake-lock": !awake,
  });
  // Some browsers ask her first, so nothing above waits for the answer.
  document.getElementById("may-be-cleared").hidden = !offline || (await askToPersist());
});
