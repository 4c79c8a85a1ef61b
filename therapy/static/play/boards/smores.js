import { fromTemplate, part, word } from "../../site/dom.js";
import { cardName, drawCard, element, showDeck, showStack } from "../cards.js";
import { attachHands } from "../hands.js";
import { fly, flyInto, nudge, slideBack, spotOf } from "../motion.js";
import { scoreBoard } from "../scores.js";
import { seatRound } from "../seating.js";
import { showMe } from "../show-me.js";
import { chime } from "../sound.js";
import { run, table } from "../table.js";
import { trace } from "../trace.js";
import { speak } from "../voice.js";
import { paintAddUp } from "./smores-add-up.js";
import { crackers, drawSmore, paintStory, scene, showGain, signed, smoreOf, smoresIn, tell } from "./smores-story.js";

const DOUBLE_TAP_MS = 600;
const middle = part(table.element, "middle");
const seats = table.players.map(makeSeat);
const lastTouch = seats.map(() => -Infinity);
const seatOf = (control) => seats.indexOf(control.closest(".seat"));
const isComputer = (seat) => table.players[seat].player === "computer";

function makeSeat({ name, player }, number) {
  const seat = fromTemplate("seat");
  seat.classList.add(player);
  seat.dataset.seat = number;
  part(seat, "name").textContent = name;
  part(seat, "dish").dataset.place = `dish-${number}`;
  for (const control of ["pile", "dish"]) {
    part(seat, control).setAttribute("aria-label", word(control, { name }));
    part(seat, control).disabled = player === "computer";
  }
  return seat;
}

function paint({ view }) {
  const closed = view.phase === "take";
  showStack(middle, closed ? [...view.stack, smoreOf(view.stack)] : view.stack, (key) =>
    key.startsWith("smore") ? drawSmore(key) : drawCard(key),
  );
  middle.style.setProperty("--count", view.stack.length);
  middle.classList.toggle("closed", closed);
  middle.setAttribute("aria-label", word("middle", { what: view.stack.map(cardName).join(", ") }));
  view.seats.forEach(({ cards_left: left, won }, number) => {
    const seat = seats[number];
    const smores = smoresIn(won);
    showDeck(part(seat, "pile"), left);
    showStack(part(seat, "dish"), smores, drawSmore);
    part(seat, "dish").style.setProperty("--across", Math.ceil(Math.sqrt(smores.length)) || 1);
    seat.classList.toggle("to-play", number === view.turn);
    part(seat, "name").setAttribute("aria-current", number === view.turn);
  });
  paintStory(view, seats);
  hands.showNext();
  part(table.element, "table").toggleAttribute("inert", paintAddUp(view, seats));
}

const isRight = (view, { kind, seat }) => kind === view.phase && seat === view.turn;

function predict({ view, preview }, action) {
  const own = view.seats[action.seat];
  if (action.kind === "add_up" && action.total !== preview.totals[action.seat]) return false;
  if (["add_up", "show_total"].includes(action.kind)) {
    own.adding = false;
    return true;
  }
  if (!isRight(view, action)) return false;
  if (action.kind === "play") {
    own.cards_left -= 1;
    view.stack.push(preview.upcoming[action.seat].shift());
    view.phase = view.stack.at(-1) === "G" ? "take" : "play";
  } else {
    own.won.push(...view.stack);
    Object.assign(view, view.crackers ? { stack: ["G"], phase: "play" } : { stack: [], phase: "done", turn: null });
    view.crackers -= 1;
  }
  if (view.phase === "play") view.turn = (view.turn + 1) % seats.length;
  return true;
}

/** Not after the last s'more, nor while the next card is still on its way from the server. */
function canTry({ kind, seat }) {
  const { view, preview } = table.state;
  return ["play", "take"].includes(view.phase) && (kind === "take" || preview.upcoming[seat].length > 0);
}

function perform(action, { stamp, from, dragged } = {}) {
  const { kind, seat } = action;
  if (!["play", "take"].includes(kind)) return table.act(action);
  const { view } = table.state;
  const [pile, dish] = [part(seats[seat], "pile"), part(seats[seat], "dish")];
  const source = kind === "play" ? pile : middle;
  const doubled = stamp - lastTouch[seat] < DOUBLE_TAP_MS && !isRight(view, action);
  if (stamp !== undefined) lastTouch[seat] = stamp;
  hands.letGo(source);
  const result = canTry(action) && !doubled && table.act(action, stamp);
  if (result === "right") showMove(kind, view.stack, dragged ? from : spotOf(source), seat);
  else if (dragged) slideBack(kind === "play" ? "back" : view.stack.at(-1), from, source);
  if (result !== "mistake") return;
  chime("back");
  table.say(word("wait"));
  tell(seats[seat], element("span", "icon wait"), word("wait"));
  if (view.turn !== seat) speak("wait", seat);
  // Point at what should happen next.
  nudge(part(seats[view.turn], view.phase === "take" ? "dish" : "pile"));
  nudge(view.turn === seat ? middle : part(seats[view.turn], "name"));
}

function showMove(kind, stackBefore, from, seat) {
  trace.shown();
  const dish = part(seats[seat], "dish");
  const { stack, turn } = table.state.view;
  const next = turn === null ? "" : word("turn", { name: table.players[turn].name });
  if (kind === "play") {
    fly(stack.at(-1), from, middle.children[stack.length - 1]);
    table.say(`${cardName(stack.at(-1))}. ${next}`);
  } else {
    stackBefore.slice(-5).forEach((face, index) => {
      flyInto(face, from, dish, { reveal: dish.lastElementChild, delay: index * 45, bounce: !index });
    });
    showGain(seats[seat], stackBefore, table.state.view);
    if (stack.length) fly("G", spotOf(crackers), middle.firstElementChild);
    table.say(next);
  }
  chime(kind === "play" ? "land" : "smore");
}

const results = ({ outcome }) => scoreBoard(table.players, outcome, signed);

const hands = attachHands(table.element, {
  faceOf(source) {
    const { view } = table.state;
    return source === middle ? view.stack.at(-1) : view.seats[seatOf(source)].cards_left ? "back" : undefined;
  },
  reaches: (source, place) => (source === middle) !== (place === middle),
  onMove(source, place, touch) {
    const { phase, turn } = table.state.view;
    if (source !== middle) return perform({ kind: "play", seat: seatOf(source) }, touch);
    // The card's owner probably dropped it on a neighbor's plate, so do not blame the neighbor.
    const misdropped = touch.dragged && phase === "take" && turn !== seatOf(place) && !isComputer(turn);
    if (misdropped) slideBack("G", touch.from, middle, place);
    else perform({ kind: "take", seat: seatOf(place) }, touch);
  },
  // Each thing has one use, so a single tap is enough.
  tapPlays: () => true,
  onTap(target, touch) {
    if (target !== middle) return perform({ kind: target.matches(".dish") ? "take" : "play", seat: seatOf(target) }, touch);
    const { phase, turn } = table.state.view;
    hands.letGo(middle);
    if (turn === null || isComputer(turn)) return;
    if (phase !== "take") nudge(part(seats[turn], "pile"));
    // A child who taps her pile and then the middle has not yet seen what she played.
    else if (touch.stamp - lastTouch[turn] >= DOUBLE_TAP_MS) perform({ kind: "take", seat: turn }, touch);
  },
  invites(control) {
    const { phase, turn } = table.state.view;
    if (turn === null || isComputer(turn)) return false;
    return control === middle ? phase === "take" : seatOf(control) === turn && control.matches(".dish") === (phase === "take");
  },
});
showMe(scene);
seatRound(part(table.element, "table"), seats);
run({ paint, predict, perform, results });
