/**
 * A touch is answered in two frames. The first only lights a ring round the finger, which needs
 * nothing drawn; the second makes the move. Whatever else happens first lets that move go ahead
 * of it, so the order of things is as if there had been no wait.
 */
import { isKeyClick } from "./press.js";

const board = document.getElementById("board");
const ring = document.getElementById("ring");
let waiting = null;

/** @param {PointerEvent} event @param {() => void} move */
export function answer(event, move) {
  catchUp();
  if (isKeyClick(event)) return move();
  waiting = move;
  ring.style.translate = `${event.clientX}px ${event.clientY}px`;
  ring.classList.add("lit");
  board.removeAttribute("data-settled");
  // Between frames, not in one: `trace.shown` takes the next frame to be the one that paints the move.
  afterFrame().then(() => waiting === move && catchUp());
}

async function afterFrame() {
  // An observer's first report comes once the next frame has been painted.
  const observer = await new Promise((resolve) => new IntersectionObserver((_, own) => resolve(own)).observe(ring));
  observer.disconnect();
  await nextTask();
}

// Not a timer: a browser holds those back while a finger is landing.
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

export const isWaiting = () => waiting !== null;

/** Makes the move that is waiting, if there is one. A timer that acts on the game calls it first. */
export function catchUp() {
  const move = waiting;
  if (!move) return;
  waiting = null;
  move();
  ring.classList.remove("lit");
  board.dispatchEvent(new Event("caught-up"));
}

for (const kind of ["pointerdown", "pointerup", "keydown"]) addEventListener(kind, catchUp, true);
addEventListener("click", (event) => isKeyClick(event) && catchUp(), true);
addEventListener("pagehide", catchUp);
// Suppress the compatibility mouse events after a tap: they are unused and cost a frame.
board.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
