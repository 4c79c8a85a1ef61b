/** Locks the device, and offers the keypad that unlocks it. See also device-lock.js. */
import { CHILD_MODE_FLAG as FLAG, forgetGame, lastOfGame, unlockHere } from "../offline/pin.js";
import "../offline/signed-out.js";
import { part, word } from "../site/dom.js";
import { isReachable, newId, requestJson } from "../site/network.js";
import { closeControls } from "./adult.js";
import { onGesture } from "./gesture.js";
import { attachKeypad } from "./keypad.js";
import { onPress } from "./press.js";
import { keep } from "../site/storage.js";

const dialog = document.getElementById("leave");
const problem = part(dialog, "problem");
let countdown = 0;

/** @param {{onOpen?: () => void, settle?: () => Promise<unknown>, parting?: () => object}} hooks */
export function enterChildMode({ onOpen = () => {}, settle = async () => {}, parting = () => ({}) } = {}) {
  keep("localStorage", FLAG, newId());
  forbidGestures();
  addEventListener("pageshow", (event) => event.persisted && location.reload());

  async function ask(url, body) {
    try {
      await settle();
      // Leaving ends the game, so what the server does not know of it yet goes too.
      const response = await requestJson(url, { ...body, ...lastOfGame() });
      if (response.status === 401) return location.reload();
      const answer = await response.json();
      if (!response.ok) return refuse(answer);
      forgetGame();
      // After signing out the flag stays, or it would uncover her other tabs.
      if (url === dialog.dataset.leave) keep("localStorage", FLAG, null);
      location.replace(answer.url);
    } catch {
      problem.textContent = word("unreachable");
    }
  }

  async function leave(pin) {
    const here = (await isReachable()) ? "unknown" : await unlockHere(pin);
    if (here === "right") location.replace("/");
    else if (here === "wrong") problem.textContent = word("wrong-pin");
    else await ask(dialog.dataset.leave, { pin, ...parting() });
  }

  const clear = attachKeypad(dialog, {
    most: 8,
    onChange(digits) {
      part(dialog, "entry").textContent = "●".repeat(digits.length);
      if (digits && !countdown) problem.textContent = "";
    },
    onEnter: leave,
  });
  for (const button of document.querySelectorAll("[data-opens-keypad]")) {
    onPress(button, () => {
      clear();
      showForgotten(false);
      dialog.showModal();
      onOpen();
    });
  }
  onPress(part(dialog, "close"), closeControls);
  onPress(part(dialog, "forgot"), () => showForgotten(true));
  // It asks for no PIN, and a child may have been handed the tablet with this dialog open.
  onGesture(document.getElementById("sign-out"), () => ask(dialog.dataset.signOut, {}));
}

function showForgotten(shown) {
  part(dialog, "forgotten").hidden = !shown;
  for (const name of ["keypad", "entry", "forgot"]) part(dialog, name).hidden = shown;
  if (shown) part(dialog, "close").focus();
}

function refuse({ message, wait }) {
  clearTimeout(countdown);
  for (const key of dialog.querySelectorAll("[data-key]")) key.disabled = wait > 0;
  problem.textContent = wait ? word("pin-wait", { seconds: wait }) : message;
  countdown = wait && setTimeout(() => refuse({ message: "", wait: wait - 1 }), 1000);
}

function forbidGestures() {
  for (const gesture of ["contextmenu", "selectstart", "dragstart", "gesturestart", "dblclick"]) {
    document.addEventListener(gesture, (event) => event.preventDefault());
  }
  addEventListener("wheel", (event) => event.ctrlKey && event.preventDefault(), { passive: false });
  addEventListener("keydown", (event) => {
    if (event.repeat && ["Enter", " "].includes(event.key)) event.preventDefault();
  });
}
