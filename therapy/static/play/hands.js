/**
 * Moving a card from a [data-source] to a [data-place]: by drag, by tap then tap, or by keyboard.
 * Each finger is followed by itself, from its own pointerdown.
 *
 * @typedef {{stamp: number, from: import("./motion.js").Spot, dragged: boolean}} Touch
 * @typedef {object} Rules
 * @property {(source: HTMLElement) => string | undefined} faceOf nothing, if it cannot be picked up
 * @property {(source: HTMLElement, place: HTMLElement, touch: Touch) => void} onMove
 * @property {(target: HTMLElement, touch: Touch) => void} onTap a short tap that moved nothing
 * @property {(source: HTMLElement, place: HTMLElement) => boolean} [reaches]
 * @property {(source: HTMLElement) => boolean} [tapPlays] whether one tap on it is a whole move
 * @property {(control: HTMLElement) => boolean} [invites] whether it may glow. It must not depend
 *   on which move is right, since that is what the games measure
 */
import { optionsFor } from "./access/options.js";
import { answer } from "./answer.js";
import { floatCard, nudge, poseAt, slideBack, spotOf } from "./motion.js";
import { isKeyClick, isPalm } from "./press.js";
import { chime } from "./sound.js";

const TOUCHABLE = "[data-source]:enabled, [data-place]:enabled";
const DRAG_PX = 14;
const NEAR_PX = 24;
const LONGEST_TAP_MS = 1500;

const playsOnlyBy = (method, control) => optionsFor(control)?.method === method;
// Their frame shows them what is next, and a glow could be taken for it.
const isScanned = (control) => playsOnlyBy("one_switch", control) || playsOnlyBy("two_switch", control);

/** @param {HTMLElement} board @param {Rules} rules @returns {{letGo: () => void, showNext: () => void}} */
export function attachHands(board, { faceOf, onMove, onTap, reaches = () => true, tapPlays = () => false, invites = () => true }) {
  const grips = new Map();
  let picked = null;

  const canLift = (target) => target.matches("[data-source]") && faceOf(target);
  const canTake = (source, place) => place !== source && place.matches("[data-place]") && reaches(source, place);
  const finishesMove = (target) => picked && faceOf(picked) && canTake(picked, target);

  function pick(source) {
    picked?.setAttribute("aria-pressed", false);
    picked = source;
    picked?.setAttribute("aria-pressed", true);
    // After the frame that lifts the card, which must not wait for every place to be drawn again.
    requestAnimationFrame(() => setTimeout(showNext));
  }

  /** The cards glow until one is held, and then every place that it could be tried on. */
  function showNext() {
    const held = [picked, ...[...grips.values()].map(({ card, target }) => card && target)].find((each) => each && faceOf(each));
    for (const control of board.querySelectorAll("[data-source], [data-place]")) {
      const next = held ? canTake(held, control) : canLift(control);
      control.classList.toggle("glows", Boolean(next) && !control.disabled && invites(control) && !isScanned(control));
    }
  }

  /** @returns {boolean} whether this touch finished a move */
  function begin(target, stamp) {
    if (finishesMove(target)) {
      const [source, from] = [picked, spotOf(picked)];
      release((grip) => grip.target === source);
      pick(null);
      onMove(source, target, { stamp, from, dragged: false });
      return true;
    }
    if (canLift(target) && target !== picked) {
      pick(target);
      chime("pick");
    }
    return false;
  }

  function release(matches) {
    for (const [finger, grip] of grips) {
      if (!matches(grip)) continue;
      grips.delete(finger);
      putDown(grip);
    }
  }

  /** The place under the finger, or else the one under or just beside the card's middle. */
  function placeFor(grip, event) {
    const places = [...board.querySelectorAll("[data-place]:enabled")].filter(
      (place) => place.offsetWidth && canTake(grip.target, place),
    );
    const under = places.find((place) => !distance(place, event.clientX, event.clientY));
    const fromCard = (place) => distance(place, grip.spot.x, grip.spot.y);
    return under ?? places.filter((place) => fromCard(place) < NEAR_PX).sort((a, b) => fromCard(a) - fromCard(b))[0];
  }

  board.addEventListener("pointerdown", (event) => {
    const target = event.target.closest(TOUCHABLE);
    if (!target || isPalm(event) || event.button !== 0) return;
    const taps = !playsOnlyBy("drag", target);
    if (taps && finishesMove(target)) return answer(event, () => begin(target, event.timeStamp));
    // Measured before anything changes, while it costs no layout.
    const home = spotOf(target);
    if (taps) begin(target, event.timeStamp);
    // The newest finger takes the card, so a resting finger cannot block it.
    release((grip) => grip.target === target);
    grips.set(event.pointerId, { target, down: event, home });
  });

  addEventListener("pointermove", (event) => {
    const grip = grips.get(event.pointerId);
    if (!grip || !canLift(grip.target) || playsOnlyBy("tap", grip.target)) return;
    const [across, down] = [event.clientX - grip.down.clientX, event.clientY - grip.down.clientY];
    if (!grip.card && Math.hypot(across, down) < DRAG_PX) return;
    grip.spot = { ...grip.home, x: grip.home.x + across, y: grip.home.y + down };
    if (!grip.card) {
      grip.card = floatCard(faceOf(grip.target), grip.home);
      showNext();
    }
    grip.card.style.transform = poseAt(grip.spot, grip.home.width);
    grip.target.classList.add("lifted");
    grip.over?.classList.remove("hovered");
    grip.over = placeFor(grip, event);
    grip.over?.classList.add("hovered");
  });

  addEventListener("pointerup", (event) => {
    const grip = grips.get(event.pointerId);
    if (!grip) return;
    grips.delete(event.pointerId);
    // A tap that only picks a card up needs no more feedback than the card's lift.
    if (!grip.card && grip.target === picked && !tapPlays(picked)) return end(grip, event);
    answer(event, () => (end(grip, event), showNext()));
  });

  function end(grip, event) {
    const { target, down, over, spot } = grip;
    putDown(grip);
    if (over && faceOf(target)) {
      pick(null);
      onMove(target, over, { stamp: event.timeStamp, from: spot, dragged: true });
    } else if (spot && distance(target, event.clientX, event.clientY)) {
      if (faceOf(target)) slideBack(faceOf(target), spot, target);
    } else if (playsOnlyBy("drag", target)) {
      nudge(target);
    } else if (event.timeStamp - down.timeStamp < LONGEST_TAP_MS) {
      // A finger that wobbled, but ended where it began, tapped.
      onTap(target, { stamp: down.timeStamp, from: spot ?? grip.home, dragged: false });
    }
  }

  addEventListener("pointercancel", (event) => release((grip) => grip === grips.get(event.pointerId)));

  board.addEventListener("click", (event) => {
    const target = event.target.closest(TOUCHABLE);
    if (!target || !isKeyClick(event)) return;
    const source = picked;
    if (target === picked && !event.isTrusted) {
      // A switch has no other way to put a card back.
      pick(null);
    } else if (!begin(target, event.timeStamp)) {
      onTap(target, { stamp: event.timeStamp, from: spotOf(target), dragged: false });
    } else if (event.isTrusted) {
      (source.disabled ? board.querySelector("[data-source]:enabled") : source)?.focus();
    }
  });

  return {
    /** Call it after each paint. */
    showNext,

    /** Puts down `source`, or with none given, whatever is held. */
    letGo(source) {
      release((grip) => !source || grip.target === source);
      if (!source || picked === source) pick(null);
    },
  };
}

function putDown({ card, over, target }) {
  card?.remove();
  over?.classList.remove("hovered");
  target.classList.remove("lifted");
}

function distance(element, x, y) {
  const box = element.getBoundingClientRect();
  return Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
}
