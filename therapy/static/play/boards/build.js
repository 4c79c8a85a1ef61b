import { fromTemplate, part, word } from "../../site/dom.js";
import { cardName, drawCard, element, showDeck, showStack, showTurnedCard } from "../cards.js";
import { keepFitted } from "../fit.js";
import { attachHands } from "../hands.js";
import { flyInto, nudge, slideBack, spotOf } from "../motion.js";
import { showMe } from "../show-me.js";
import { chime } from "../sound.js";
import { run, table } from "../table.js";
import { trace } from "../trace.js";
import { speak } from "../voice.js";

// The tray has a heap for each kind, in an order that does not give the recipe away.
const HEAPS = ["M", "B", "G", "A", "C"];
const DISTRACTORS = ["B", "A"];
const board = table.element;
const first = table.state.view;
const fromTray = first.source === "tray";
const people = table.players.flatMap(({ player }, seat) => (player === "computer" ? [] : [seat]));
const placeNamed = (name) => board.querySelector(`[data-place="${name}"]`);

const kinds = fromTray ? HEAPS.filter((face) => first.bin || !DISTRACTORS.includes(face)) : [""];
const sources = kinds.map((face) => {
  const source = fromTemplate("source");
  source.dataset.source = face;
  return source;
});
const cardsIn = (source, view = table.state.view) =>
  view.cards.filter(({ face }) => !fromTray || face === source.dataset.source);
const nameTags = table.players.map(({ name, player }) => element("span", `name-tag ${player}`, name));

function layOut() {
  part(board, "tray").append(...sources);
  board.classList.toggle("from-tray", fromTray);
  board.classList.toggle("with-bin", Boolean(first.bin));
  part(board, "later").hidden = fromTray;
  part(board, "bin").hidden = !first.bin;
  part(board, "turns").hidden = nameTags.length < 2;
  part(board, "turns").append(...nameTags);
  for (const { id } of first.plates) {
    const plate = fromTemplate("plate");
    plate.dataset.place = id;
    part(board, "plates").append(plate);
  }
  if (first.order) {
    const order = part(board, "order");
    order.hidden = false;
    order.setAttribute("aria-label", word("order", { what: first.order.map(cardName).join(", ") }));
    order.append(...first.order.map((face) => element("span", "slot", drawCard(face))), element("span", "smore"));
  }
  keepFitted(part(board, "plates"), { tall: 0.92, widest: 330 });
}

function paint({ view }) {
  for (const source of sources) {
    const cards = cardsIn(source, view);
    if (fromTray) {
      showStack(source, cards.slice(0, 4).map(({ face }) => face));
      source.setAttribute("aria-label", cardName(source.dataset.source));
      source.disabled = !cards.length;
    } else showTurnedCard(source, cards[0]);
  }
  if (!fromTray) showDeck(part(board, "later"), view.cards_left - view.cards.length);
  view.plates.forEach(({ id, cards, finished }, index) => {
    const plate = placeNamed(id);
    showStack(plate, finished ? ["smore"] : cards, (key) => element("span", finished ? key : `layer layer-${key}`));
    plate.classList.toggle("finished", finished);
    const what = finished ? word("smore") : cards.map(cardName).join(", ") || word("empty");
    plate.setAttribute("aria-label", word("plate", { number: index + 1, what }));
  });
  nameTags.forEach((tag, seat) => tag.setAttribute("aria-current", seat === view.turn));
  hands.showNext();
}

function targets({ view, preview }, face) {
  if (DISTRACTORS.includes(face)) return ["bin"];
  const ready = view.plates.filter(({ cards }) => preview.order[cards.length] === face);
  return ready.length ? ready.map(({ id }) => id) : ["pass"];
}

function predict(state, { seat, card: id, to }) {
  const { view, preview } = state;
  const card = view.cards.find((each) => each.id === id);
  if (!card || seat !== view.turn || !targets(state, card.face).includes(to)) return false;
  const plate = view.plates.find((each) => each.id === to);
  if (plate) plate.finished = plate.cards.push(card.face) === preview.order.length;
  if (to !== "pass") view.cards_left -= 1;
  else if (preview.upcoming.length === view.cards_left - 1) {
    // The preview reaches the bottom of the deck, where this card now goes.
    preview.upcoming.push({ id: id + view.cards_left, face: card.face });
  }
  view.cards = fromTray ? view.cards.filter((each) => each !== card) : preview.upcoming.splice(0, 1);
  view.turn = (view.turn + 1) % table.players.length;
  return true;
}

function move({ seat, card, to }, touch = {}) {
  const { face } = table.state.view.cards.find(({ id }) => id === card);
  const source = sources.find((each) => !fromTray || each.dataset.source === face);
  const [from, place] = [touch.from ?? spotOf(source), placeNamed(to)];
  const outOfTurn = seat !== table.state.view.turn;
  const result = seat === null ? "mistake" : table.act({ kind: "move", seat, card, to }, touch.stamp);
  if (result === "right") {
    trace.shown();
    hands.letGo();
    flyInto(face, from, place, { reveal: place.matches(".plate") ? place.lastElementChild : null });
    chime(place.matches(".finished") ? "smore" : "land");
    table.say(`${place.getAttribute("aria-label") ?? place.textContent}. ${source.getAttribute("aria-label")}`);
  } else if (result) {
    slideBack(face, from, source, outOfTurn ? null : place);
    if (outOfTurn) nudge(nameTags[table.state.view.turn]);
    chime("back");
    table.say(word(outOfTurn ? "wait" : "try-again"));
    speak(outOfTurn ? "wait" : "try-again", seat ?? undefined);
  }
}

/** The cards are shared, so on the computer's turn the mover is known only if one person plays. */
function mover() {
  const { turn } = table.state.view;
  if (people.includes(turn)) return turn;
  return people.length === 1 ? people[0] : null;
}

const hands = attachHands(board, {
  faceOf: (source) => cardsIn(source)[0]?.face,
  onMove: (source, place, touch) => move({ seat: mover(), card: cardsIn(source)[0].id, to: place.dataset.place }, touch),
  onTap: (target) => sources.includes(target) || sources.forEach(nudge),
  invites: (control) => people.includes(table.state.view.turn) && !control.matches(".finished"),
});

/** With the picture of the order hidden, the order is the test, so only the first card is shown. */
function scene() {
  const pieces = { plate: ["plate", 50, 25] };
  const steps = [];
  const layers = Object.entries({ bottom: "G", chocolate: "C", marshmallow: "M", top: "G" }).slice(0, first.order ? 4 : 1);
  if (!fromTray) {
    Object.assign(pieces, { later: ["later", 14, 26], early: ["M", 50, 74] });
    steps.push({ say: "later", carry: ["early", "later"], end: { early: "", bottom: "G" } });
  }
  layers.forEach(([name, face], index) => {
    const [next, nextFace] = layers[index + 1] ?? [];
    pieces[name] = fromTray ? [face, 50 + 20 * (index - (layers.length - 1) / 2), 74] : ["", 50, 74];
    steps.push({ say: name, carry: [name, layers[index - 1]?.[0] ?? "plate"], end: next ? { [next]: nextFace } : {} });
  });
  if (first.order) steps.at(-1).end = { bottom: "smore", chocolate: "", marshmallow: "", top: "" };
  else steps.push({ say: "go-on" });
  if (first.bin) {
    Object.assign(pieces, { bin: ["bin", 86, 26], ants: ["", 50, 74] });
    steps.push({ turn: { ants: "A" } }, { say: "bin", carry: ["ants", "bin"], end: { ants: "" } });
  }
  return { pieces, steps };
}

showMe(scene());
layOut();
run({ paint, predict, perform: move });
