/** Draws cards. A face is a letter from the s'mores box, a rank and a suit, or "back". */
import { word } from "../site/dom.js";

export const SUITS = { H: "hearts", S: "spades", D: "diamonds", C: "clubs" };

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const rankOf = (face) => face[0].replace("T", "10");

export function cardName(face) {
  if (face.length === 1) return word(face);
  return word("standard-card", { rank: rankOf(face), suit: word(SUITS[face[1]]) });
}

// Rows of dots, by rank.
const PIPS = { A: "1", 2: "2", 3: "12", 4: "22", 5: "212", 6: "33", 7: "232", 8: "323", 9: "333", 10: "343" };

/** A rank as dots, for a child who plays with them. Face cards keep their letters. */
export function pipsFor(rank) {
  if (!PIPS[rank] || !document.body.matches(".dots")) return undefined;
  const row = (count) => element("span", "", ...Array.from({ length: count }, () => element("i", "")));
  return element("span", "pips", ...[...PIPS[rank]].map(row));
}

export function drawCard(face) {
  if (face.length !== 2) return element("span", `face face-${face}`);
  const card = element("span", `face standard ${SUITS[face[1]]}`, element("span", "print"));
  // Printed by the stylesheet: whatever holds the card carries its name.
  card.firstChild.dataset.rank = rankOf(face);
  card.firstChild.append(pipsFor(rankOf(face)) ?? "");
  return card;
}

/**
 * Makes `holder` show one element for each key. Those already there stay, so a repaint never
 * cuts an animation short.
 * @param {HTMLElement} holder
 * @param {string[]} keys
 * @param {(key: string, index: number) => HTMLElement} [draw]
 */
export function showStack(holder, keys, draw = drawCard) {
  const shown = [...holder.querySelectorAll(":scope > [data-shows]")];
  let same = 0;
  while (same < keys.length && shown[same]?.dataset.shows === keys[same]) same += 1;
  for (const stale of shown.slice(same)) stale.remove();
  keys.slice(same).forEach((key, offset) => {
    const made = draw(key, same + offset);
    made.dataset.shows = key;
    made.style.setProperty("--index", same + offset);
    holder.append(made);
  });
}

/** A face-down pile that thins as it empties. */
export function showDeck(holder, count) {
  showStack(holder, Array(Math.min(4, Math.max(0, count))).fill("back"));
}

/**
 * Shows the card that can be moved, or nothing. A new one turns over, even if it looks the same.
 * @param {{id: number, face: string} | undefined} card
 */
export function showTurnedCard(button, card) {
  showStack(button, card ? [`${card.id}${card.face}`] : [], () => {
    const drawn = drawCard(card.face);
    drawn.classList.add("turning");
    return drawn;
  });
  button.setAttribute("aria-label", card ? cardName(card.face) : word("empty"));
  button.setAttribute("aria-disabled", !card);
}
