/** The end of More S'mores, where each player in turn adds up their own cards. */
import { fromTemplate, part, word } from "../../site/dom.js";
import { cardName, drawCard, element } from "../cards.js";
import { attachKeypad } from "../keypad.js";
import { nudge } from "../motion.js";
import { onPress } from "../press.js";
import { chime } from "../sound.js";
import { table } from "../table.js";
import { speak } from "../voice.js";
import { pointsOf, signed } from "./smores-story.js";

// The panel passes straight to the next player, so a double tap must not answer for them.
const HANDOVER_MS = 600;
const panel = part(table.element, "add-up");
const minus = part(panel, "minus");
let seat = -1;
let openedAt = 0;
let negative = false;
let digits = "";
// Only the first try is scored, so help after it gives nothing away.
let wrongTries = 0;

const ownTotal = ({ view } = table.state) => pointsOf(view.seats[seat].won, view);

/** Any digit, and then OK; or, once the total has been told, the next key of it. */
function nextKeys() {
  if (wrongTries < 2 || seat < 0) return digits ? ["Enter"] : [..."0123456789"];
  const wanted = String(Math.abs(ownTotal()));
  if (negative !== ownTotal() < 0) return ["-"];
  return [wanted.startsWith(digits) ? (wanted[digits.length] ?? "Enter") : "Backspace"];
}

function showEntry() {
  part(panel, "entry").textContent = (negative ? "−" : "") + digits;
  minus.setAttribute("aria-pressed", negative);
  const next = nextKeys();
  for (const key of [minus, ...panel.querySelectorAll("[data-key]")]) key.classList.toggle("next", next.includes(key.dataset.key ?? "-"));
}

/** First a star for each point won, crossed out by those lost; then the total itself, to copy. */
function showHelp() {
  const { view } = table.state;
  const tokens = part(panel, "tokens");
  panel.classList.toggle("helped", wrongTries > 0);
  tokens.hidden = !wrongTries;
  if (!wrongTries) return;
  const total = ownTotal();
  const won = pointsOf(view.seats[seat].won.filter((face) => view.points[face] > 0), view);
  const some = (count, kind) => Array.from({ length: count }, () => element("i", kind));
  const marks = [...some(Math.abs(total), total < 0 ? "owed" : "kept"), ...some(Math.min(won, won - total), "crossed")];
  const fives = [];
  while (marks.length) fives.push(element("span", "", ...marks.splice(0, 5)));
  tokens.replaceChildren(...fives, wrongTries > 1 ? element("b", "", `= ${signed(total)}`) : "");
  table.say(wrongTries > 1 ? word("total", { total: signed(total) }) : word("wrong-total"));
  speak(wrongTries > 1 ? "copy" : total < 0 ? "count-lost" : "count", seat);
}

function answer(action, event) {
  const result = table.act({ ...action, seat }, event.timeStamp);
  negative = false;
  if (result) chime(result === "right" ? "smore" : "back");
  if (result !== "mistake") return;
  nudge(part(panel, "entry"));
  wrongTries += 1;
  showHelp();
}

const clear = attachKeypad(panel, {
  most: 2,
  onChange(typed) {
    digits = typed;
    showEntry();
  },
  onEnter: (typed, event) => answer({ kind: "add_up", total: (negative ? -1 : 1) * Number(typed) }, event),
});
function toggleSign() {
  negative = !negative;
  showEntry();
}
onPress(minus, toggleSign);
panel.addEventListener("keydown", (event) => event.key === "-" && toggleSign());
onPress(part(panel, "show"), (event) => {
  if (event.timeStamp - openedAt > HANDOVER_MS) answer({ kind: "show_total" }, event);
});

/** @param {HTMLElement[]} seats to turn the panel toward @returns {boolean} whether it is open */
export function paintAddUp(view, seats) {
  const next = view.seats.findIndex(({ adding }, index) => adding && table.players[index].player !== "computer");
  panel.toggleAttribute("hidden", next < 0);
  if (next >= 0 && next !== seat) {
    const heading = panel.querySelector("h2");
    heading.textContent = word("add-up", { name: table.players[next].name });
    part(panel, "won").replaceChildren(...wonKinds(view.seats[next].won, view.points));
    panel.style.setProperty("--angle", `${seats[next].dataset.angle}deg`);
    panel.dataset.seat = next;
    [seat, openedAt, negative, wrongTries] = [next, performance.now(), false, 0];
    showHelp();
    clear();
    if (!table.element.inert) speak("add-up", seat);
    heading.focus();
  }
  seat = next;
  return next >= 0;
}

function wonKinds(won, points) {
  return Object.keys(points)
    .filter((face) => won.includes(face))
    .map((face) => {
      const row = fromTemplate("won-kind");
      const card = part(row, "card");
      card.append(drawCard(face));
      card.setAttribute("role", "img");
      card.setAttribute("aria-label", cardName(face));
      const count = won.filter((each) => each === face).length;
      part(row, "sum").textContent = `${count} × ${signed(points[face])}`;
      part(row, "comes-to").textContent = signed(count * points[face]);
      return row;
    });
}
