/**
 * Short animations. They only decorate: the board is already right when one starts.
 * @typedef {{x: number, y: number, width: number, angle: number}} Spot a card's center and size
 */
import { drawCard, element } from "./cards.js";

const FLIGHT_MS = 280;
const RETURN_MS = 620;
const still = matchMedia("(prefers-reduced-motion: reduce)");

/** @returns {Spot} */
export function spotOf(target) {
  const box = target.getBoundingClientRect();
  const angle = Number(target.closest("[data-angle]")?.dataset.angle ?? 0);
  const width = Math.min(target.offsetWidth, target.offsetHeight / 1.4);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2, width, angle };
}

/** A card that floats over the board. Move it with `poseAt`. */
export function floatCard(face, spot) {
  const card = element("span", "slot floating", drawCard(face));
  card.style.width = `${spot.width}px`;
  card.style.transform = poseAt(spot, spot.width);
  document.querySelector(".stage").append(card);
  return card;
}

export function poseAt({ x, y, width, angle }, drawnWidth) {
  return `translate(${x}px, ${y}px) translate(-50%, -50%) rotate(${angle}deg) scale(${width / drawnWidth})`;
}

const hiding = new WeakMap();

// Not an animation, which would have the page restyled in every frame that it lasts.
function hideFor(target, duration) {
  if (!target) return;
  clearTimeout(hiding.get(target));
  target.classList.add("awaited");
  hiding.set(target, setTimeout(() => target.classList.remove("awaited"), duration));
}

/** It sets off once the move has measured all its flights, or each would have the page laid out again. */
function travel(face, spots, duration, { fade = false, delay = 0, reveal, revealAt = duration } = {}) {
  queueMicrotask(() => {
    const card = floatCard(face, spots[0]);
    const frames = spots.map((spot) => ({ transform: poseAt(spot, spots[0].width), easing: "ease-in-out" }));
    if (fade) Object.assign(frames.at(-1), { opacity: 0.2 });
    const flight = card.animate(frames, { duration, delay });
    flight.onfinish = flight.oncancel = () => card.remove();
    hideFor(reveal, revealAt);
  });
}

/** Flies a card to `landed`, which is already painted and waits for it. Till then, `covering` shows. */
export function fly(face, from, landed, { covering } = {}) {
  if (still.matches) return;
  if (covering) {
    const under = drawCard(covering);
    landed.before(under);
    setTimeout(() => under.remove(), FLIGHT_MS);
  }
  travel(face, [from, spotOf(landed)], FLIGHT_MS, { reveal: landed });
}

/** Flies a card into a container, such as the bin, and bounces the container. */
export function flyInto(face, from, place, { reveal, delay = 0, bounce = true } = {}) {
  if (still.matches) return;
  const landsAt = FLIGHT_MS - 40;
  travel(face, [from, { ...spotOf(place), width: from.width / 2 }], FLIGHT_MS, { fade: true, delay, reveal, revealAt: landsAt });
  // One bounce for a run of cards: overlapping animations would run on the main thread.
  if (bounce) place.animate({ scale: [1, 1.08, 0.98, 1] }, { duration: 300, delay: landsAt });
}

/** Slides a card back, by way of the place that refused it. */
export function slideBack(face, from, home, place) {
  if (place) nudge(place);
  if (still.matches) return;
  const visit = place ? [{ ...spotOf(place), width: from.width * 0.8 }] : [];
  travel(face, [from, ...visit, spotOf(home)], place ? RETURN_MS : FLIGHT_MS, { reveal: home.lastElementChild });
}

/** Shakes the element to show a mistake; with reduced motion, it blinks. */
export function nudge(target) {
  const shake = { rotate: ["0deg", "-3deg", "3deg", "-2deg", "0deg"] };
  target.animate(still.matches ? { opacity: [1, 0.5, 1] } : shake, 450);
}
