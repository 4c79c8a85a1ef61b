/** Snap's table: draws it, and acts out what each call came to. */
import { fromTemplate, part, setText, word } from "../../site/dom.js";
import { options } from "../access/options.js";
import { cardName, element, showDeck, showStack } from "../cards.js";
import { fly, flyInto, nudge, spotOf } from "../motion.js";
import { chime } from "../sound.js";
import { table } from "../table.js";
import { speak } from "../voice.js";

const BANNER_MS = 1700;
const BUBBLE_MS = 1300;
const pool = part(table.element, "pool");
const banner = part(table.element, "banner");
const timers = new Map();
const nameOf = (seat) => table.players[seat].name;

export const seats = table.players.map(({ name, player }, number) => {
  const seat = fromTemplate("seat");
  seat.classList.add(player);
  seat.dataset.seat = number;
  part(seat, "name").textContent = name;
  part(seat, "call").setAttribute("aria-label", word("call", { name }));
  return seat;
});

function showPile(pile, top, count, label) {
  showStack(pile, top ? [top] : []);
  pile.dataset.depth = Math.min(3, count);
  pile.setAttribute("aria-label", `${label}: ${top ? cardName(top) : word("empty")}`);
}

export function paintTable(view) {
  // With two cards showing she must choose between her deck and the call. A glow on the deck would
  // have her cover matches, and one that heeded the match would give it away.
  const mustChoose = [view.pool, ...view.seats].filter(({ top }) => top).length > 1;
  view.seats.forEach(({ down, up, top, out }, number) => {
    const seat = seats[number];
    const deck = part(seat, "flip");
    showDeck(part(seat, "deck"), down);
    setText(part(seat, "count"), String(down));
    deck.classList.toggle("turn-over", !down && !out);
    deck.setAttribute("aria-label", word("flip", { name: nameOf(number), count: down }));
    showPile(part(seat, "up"), top, up, nameOf(number));
    deck.disabled = part(seat, "call").disabled = out || seat.matches(".computer");
    const isHers = number === view.turn && !deck.disabled && options[number].method !== "one_switch";
    part(seat, "deck").classList.toggle("glows", isHers && !mustChoose);
    part(seat, "choices").classList.toggle("glows", isHers && mustChoose);
    seat.classList.toggle("out", out);
    seat.classList.toggle("to-play", number === view.turn);
    part(seat, "name").setAttribute("aria-current", number === view.turn);
  });
  showPile(pool, view.pool.top, view.pool.cards, word("pool"));
}

function showBriefly(label, text, duration) {
  clearTimeout(timers.get(label));
  label.textContent = text;
  label.hidden = false;
  timers.set(label, setTimeout(() => (label.hidden = true), duration));
}

export function tell(seat, text, icon) {
  const bubble = part(seats[seat], "bubble");
  showBriefly(bubble, text, BUBBLE_MS);
  if (icon) bubble.prepend(element("span", `icon ${icon}`));
}

export function announce(text) {
  showBriefly(banner, text, BANNER_MS);
  table.say(text);
}

export function showFlip(seat) {
  const { top } = table.state.view.seats[seat];
  const { turn } = table.state.view;
  for (const each of seats) part(each, "bubble").toggleAttribute("hidden", true);
  // It turns where it lies: a card in flight would blur the moment that reactions are timed from.
  part(seats[seat], "up").lastElementChild.classList.add("flipped");
  chime("pick");
  table.say(`${cardName(top)}. ${turn === null ? "" : word("turn", { name: nameOf(turn) })}`);
}

export function showPress(seat) {
  const button = part(seats[seat], "call");
  button.classList.add("called");
  clearTimeout(timers.get(button));
  timers.set(button, setTimeout(() => button.classList.remove("called"), table.state.view.tie_ms + 300));
}

export function showOutOfTurn(seat) {
  const { turn } = table.state.view;
  tell(seat, word("wait"), "wait");
  speak("wait", seat);
  nudge(part(seats[turn], "flip"));
  chime("back");
  table.say(word("turn", { name: nameOf(turn) }));
}

/** @param {object} before the view that the calls were made on */
export function showRuling({ verdict, seats: callers, match }, before) {
  if (match) showTaking(verdict, callers, match, before);
  else if (verdict === "false") showFalseCall(callers[0], before);
  else if (verdict === "late") tell(callers[0], word("late"));
}

function showTaking(verdict, callers, { call, piles }, before) {
  const taken = piles.map((seat) => [before.seats[seat].top, spotOf(part(seats[seat], "up"))]);
  if (verdict === "pooled") {
    for (const [face, from] of taken) fly(face, from, pool.lastElementChild);
    table.say(word("pooled"));
  } else {
    if (call === "snap_pool") taken.push([before.pool.top, spotOf(pool)]);
    taken.forEach(([face, from], index) => flyInto(face, from, part(seats[callers[0]], "flip"), { delay: 260 + index * 70, bounce: !index }));
    table.say(`${word(call)} ${word("takes", { name: nameOf(callers[0]) })}`);
  }
  for (const seat of callers) tell(seat, word(verdict === "pooled" ? "pooled" : call), "success");
  chime(verdict === "pooled" ? "land" : "smore");
}

function showFalseCall(seat, before) {
  const from = spotOf(part(seats[seat], "flip"));
  table.state.view.seats.forEach(({ down }, other) => {
    if (down > before.seats[other].down) flyInto("back", from, part(seats[other], "flip"));
  });
  tell(seat, word("no-match"), "unlike");
  speak("no-match", seat);
  chime("back");
  table.say(word("no-match"));
}

/** @type {import("../show-me.js").Scene} */
export const scene = {
  pieces: {
    other: ["computer", 86, 26], theirs: ["3S", 62, 26], mine: ["", 22, 73], middle: ["", 35.5, 24], deck: ["back", 22, 73], call: ["call", 56, 75],
  },
  steps: [
    { say: "flip", tap: "deck", turn: { mine: "2H" }, fly: [["mine", "middle"]] },
    { say: "same", turn: { theirs: "2S" } },
    { say: "call", tap: "call", fly: [["mine", "deck"], ["theirs", "deck"]], end: { mine: "", theirs: "back" } },
  ],
};
