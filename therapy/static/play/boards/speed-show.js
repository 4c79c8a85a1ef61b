/** Speed's table. Each seat has its own buttons over the middle piles, so a touch has an owner. */
import { fromTemplate, part, setText, word } from "../../site/dom.js";
import { cardName, drawCard, element, pipsFor, showDeck, showStack } from "../cards.js";
import { onPress } from "../press.js";
import { scoreBoard } from "../scores.js";
import { chime } from "../sound.js";
import { table } from "../table.js";

const BUBBLE_MS = 1400;
const board = table.element;
const near = table.players.findIndex(({ player }) => player !== "computer");
const bubbleTimers = [];
export const centers = [...board.querySelectorAll(".center")];
export const sides = [...board.querySelectorAll(".side")];

export const seats = table.players.map(({ name, player }, number) => {
  const seat = fromTemplate("seat");
  const isComputer = player === "computer";
  seat.classList.add(player, number === near ? "near" : "far");
  Object.assign(seat.dataset, { seat: number, angle: number === near || isComputer ? 0 : 180 });
  part(seat, "name").textContent = name;
  part(seat, "name").classList.add(player);
  for (const slot of table.state.view.seats[number].slots.keys()) {
    const card = isComputer ? element("span", "slot") : fromTemplate("card");
    if (!isComputer) card.dataset.source = slot;
    part(seat, "hand").append(card);
  }
  if (isComputer) for (const control of seat.querySelectorAll("button")) control.remove();
  else part(seat, "mascot").remove();
  if (!isComputer && table.state.view.order) showOrder(part(seat, "ranks"), table.state.view);
  board.append(seat);
  return seat;
});
board.classList.toggle("with-order", Boolean(table.state.view.order));
board.style.setProperty("--held", table.state.view.seats[0].slots.length);
board.classList.toggle("face-to-face", !board.querySelector(".computer"));

// Not :has() in the stylesheet, which restyles the whole board at each touch.
new MutationObserver(() => {
  const holds = seats.map((seat) => Boolean(seat.querySelector('[aria-pressed="true"]')));
  seats.forEach((seat, number) => {
    const { classList } = seat.querySelector(".places");
    classList.toggle("whole", holds[number] && !holds[1 - number]);
    classList.toggle("aside", !holds[number] && holds[1 - number]);
  });
}).observe(board, { subtree: true, attributeFilter: ["aria-pressed"] });

/** The ranks as a staircase. It never marks the cards in play: finding the neighbor is the test. */
function showOrder(strip, { order, neighbors }) {
  const wraps = neighbors[order[0]].includes(order.at(-1));
  const ranks = [...order, ...(wraps ? [order[0]] : [])].map((rank) => rank.replace("T", "10"));
  ranks.forEach((rank, index) => {
    const step = element("span", "rank", pipsFor(rank) ?? rank);
    step.style.setProperty("--rise", (index % order.length) / (order.length - 1));
    strip.append(step);
  });
  strip.setAttribute("aria-label", word("order", { what: ranks.join(", ") }));
  strip.hidden = false;
}

export const slotOf = (seat, slot) => part(seats[seat], "hand").children[slot];

/** With a small rank upside down in one corner, for the player across the table. */
function drawCenter(face) {
  const card = drawCard(face);
  const corner = element("span", "corner");
  corner.dataset.rank = face[0].replace("T", "10");
  card.append(corner);
  return card;
}

export function paintTable(view) {
  view.centers.forEach(({ top }, pile) => {
    showStack(centers[pile], top ? [top] : [], drawCenter);
    showDeck(sides[pile], view.sides[pile]);
    const label = word("pile", { number: pile + 1, what: top ? cardName(top) : word("empty") });
    for (const place of board.querySelectorAll(`[data-place="pile-${pile}"]`)) place.setAttribute("aria-label", label);
  });
  view.seats.forEach(({ hand, slots, stock, cards_left: left }, number) => {
    const seat = seats[number];
    showDeck(part(seat, "stock"), stock);
    setText(part(seat, "count"), word("left", { count: left }));
    slots.forEach((held, slot) => {
      const [card, face] = [slotOf(number, slot), hand?.[slot]];
      showStack(card, held ? [face ?? "back"] : []);
      if (!hand) return;
      card.disabled = !face;
      card.setAttribute("aria-label", face ? cardName(face) : word("empty"));
    });
    if (seat.matches(".computer")) return;
    const [hint, restart] = [part(seat, "hint"), part(seat, "restart")];
    const focused = [hint, restart].includes(document.activeElement);
    hint.toggleAttribute("hidden", view.restart_due);
    for (const control of [restart, ...seat.querySelectorAll(".turn-side")]) control.toggleAttribute("hidden", !view.restart_due);
    if (focused) (view.restart_due ? restart : hint).focus();
  });
  board.classList.toggle("stuck", view.restart_due);
}

export function tell(seat, text, icon) {
  const bubble = part(seats[seat], "bubble");
  bubble.replaceChildren(icon ? element("span", `icon ${icon}`) : "", text);
  bubble.hidden = false;
  clearTimeout(bubbleTimers[seat]);
  bubbleTimers[seat] = setTimeout(() => (bubble.hidden = true), BUBBLE_MS);
  table.say(text);
}

/** Lights a card and its pile; with neither given, puts this seat's lights out. */
export function showHint(seat, slot, pile) {
  for (const lit of seats[seat].querySelectorAll(".hinted")) lit.classList.remove("hinted");
  if (slot === undefined) return;
  slotOf(seat, slot).classList.add("hinted");
  seats[seat].querySelector(`[data-place="pile-${pile}"]`).classList.add("hinted");
}

/** @type {import("../show-me.js").Scene} */
export const scene = {
  pieces: { left: ["2S", 38, 26], right: ["6D", 62, 26], up: ["3H", 38, 74], down: ["5C", 62, 74] },
  steps: [{ say: "up", carry: ["up", "left"] }, { say: "down", carry: ["down", "right"] }, { say: "race" }],
};

/** The last card has already won, so the call does not affect the result. */
export function results({ outcome, may_call_speed: winner }) {
  const { heading } = scoreBoard(table.players, outcome, String);
  if (winner === null) return { heading, results: element("p", "", word("dead")) };
  if (table.players[winner].player === "computer") {
    return { heading, results: element("p", "", word("close", { count: outcome.scores[near] })) };
  }
  const shout = fromTemplate("shout");
  shout.classList.toggle("across", winner !== near);
  onPress(shout, () => {
    shout.classList.add("shouted");
    chime("finish");
    for (const animation of document.getElementById("finished").querySelectorAll(".star, .mascot, .shout")) replay(animation);
  });
  return { heading, results: shout };
}

function replay(animated) {
  animated.style.animationName = "none";
  requestAnimationFrame(() => requestAnimationFrame(() => (animated.style.animationName = "")));
}
