/** Tells what this device can do here, by trying it. */
import { showFacts, whenInView } from "./facts.js";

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
  const [offline, awake] = [worker === "works", "wakeLock" in navigator];
  showFacts({
    ready: offline && awake,
    lacking: !(offline && awake),
    trusted: offline && location.protocol === "https:",
    plain: worker === "plain",
    untrusted: worker === "untrusted",
    limited: worker === "limited" || (offline && !awake),
    "no-offline": !offline,
    "no-install": worker === "plain" || worker === "untrusted",
    "no-wake-lock": !awake,
  });
});
