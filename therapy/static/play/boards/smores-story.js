/** What More S'mores shows besides the moves: the crackers left, spoiled s'mores, and points. */
import { part, setText, word } from "../../site/dom.js";
import { element, showStack } from "../cards.js";
import { table } from "../table.js";

const SPOILERS = ["B", "A"];
const BUBBLE_MS = 1400;
const timers = new Map();
const worth = part(table.element, "worth");
export const crackers = part(table.element, "crackers");

export const signed = (points) => String(points).replace("-", "−");
export const pointsOf = (cards, { points }) => cards.reduce((sum, face) => sum + points[face], 0);
const gained = (points) => (points > 0 ? `+${points}` : signed(points));

/** As a key for `showStack`. */
export const smoreOf = (cards) => ["smore", ...SPOILERS.filter((face) => cards.includes(face))].join(" ");

export function drawSmore(key) {
  const [, ...spoilers] = key.split(" ");
  return element("span", "smore", ...spoilers.map((face) => element("i", `spoiled-${face}`)));
}

/** A seat's cards are its s'mores end to end, each from one cracker to the next. */
export const smoresIn = (won) => (won.join("").match(/G[^G]*G/g) ?? []).map(smoreOf);

function showPoints(label, cards, view) {
  // Where the players add up, the sums are theirs to find.
  if (label.toggleAttribute("hidden", view.add_up || !cards)) return;
  const points = pointsOf(cards, view);
  setText(label, signed(points));
  label.classList.toggle("lost", points < 0);
}

export function paintStory(view, seats) {
  const left = Math.max(0, view.crackers);
  showStack(crackers, Array(left).fill("G"), () => element("i", ""));
  crackers.setAttribute("aria-label", word("crackers", { count: left }));
  showPoints(worth, view.stack.length ? view.stack : null, view);
  for (const face of SPOILERS) worth.parentElement.classList.toggle(`has-${face}`, view.phase === "play" && view.stack.includes(face));
  seats.forEach((seat, number) => showPoints(part(seat, "points"), view.seats[number].won, view));
}

export function tell(seat, ...said) {
  const bubble = part(seat, "bubble");
  bubble.replaceChildren(...said);
  bubble.hidden = false;
  clearTimeout(timers.get(seat));
  timers.set(seat, setTimeout(() => (bubble.hidden = true), BUBBLE_MS));
}

export function showGain(seat, cards, view) {
  if (!view.add_up) tell(seat, element("span", "gain", gained(pointsOf(cards, view))));
}

/** @type {import("../show-me.js").Scene} */
export const scene = {
  pieces: {
    other: ["computer", 86, 26], plate: ["plate", 62, 70], bottom: ["G", 42, 24],
    first: ["", 26, 73], theirs: ["", 86, 26], top: ["", 26, 73], deck: ["back", 26, 73],
  },
  steps: [
    { say: "play", tap: "deck", turn: { first: "C" }, fly: [["first", "bottom"]] },
    { say: "watch", turn: { theirs: "M" }, fly: [["theirs", "first"]] },
    { say: "close", tap: "deck", turn: { top: "G" }, fly: [["top", "theirs"]], end: { bottom: "", first: "", theirs: "", top: "smore" } },
    { say: "take", tap: "top", fly: [["top", "plate"]] },
  ],
};
