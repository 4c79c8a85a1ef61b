/** Shows each element whose data-when is among the facts, and hides each whose data-until is. */
export function showFacts(facts) {
  // Not in the idle lock's cover, which has its own.
  for (const each of document.querySelectorAll("main [data-when]")) each.hidden = !facts[each.dataset.when];
  for (const each of document.querySelectorAll("[data-until]")) each.hidden = Boolean(facts[each.dataset.until]);
}

/** Runs `check` now, and again when she comes back from Settings. */
export function whenInView(check) {
  check();
  document.addEventListener("visibilitychange", () => document.hidden || check());
}

// An iPad calls itself a Mac, but no Mac has a touch screen.
export const isApple = /iPad|iPhone|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1;

// Only this device's steps.
const system = isApple ? "ipad" : navigator.userAgent.match(/Android|CrOS/)?.[0].toLowerCase();
for (const each of document.querySelectorAll("[data-system]")) each.hidden = Boolean(system) && each.dataset.system !== system;
