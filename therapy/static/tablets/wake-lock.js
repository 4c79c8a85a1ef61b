/** Keeps the screen on during a game, and while a session runs. */
const running = document.querySelector('#screen [data-part="running"]');
let held = null;

async function update() {
  if (document.hidden || running?.hidden) {
    held?.then((lock) => lock?.release());
    held = null;
  } else if (!held) {
    const asked = (held = navigator.wakeLock.request("screen").catch(() => null));
    const forget = () => held === asked && (held = null);
    const lock = await asked;
    if (lock) lock.addEventListener("release", forget);
    else forget();
  }
}

if (running) new MutationObserver(update).observe(running, { attributeFilter: ["hidden"] });
// The browser takes the lock back from a hidden page, and may grant one only after a touch.
for (const type of ["visibilitychange", "pageshow", "pointerup"]) addEventListener(type, update, true);
update();
