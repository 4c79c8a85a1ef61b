/** Seats players clockwise round the tablet, the first person at the bottom, each facing their edge. */
import { part } from "../site/dom.js";

const ANGLES = { bottom: 0, left: 90, top: 180, right: -90 };
const EITHER_WAY = { 2: "bottom top", 3: "bottom left right", 4: "bottom left top right" };
// The long edges take two.
const UPRIGHT = { ...EITHER_WAY, 5: "bottom left left right right", 6: "bottom left left top right right" };
const SIDEWAYS = { ...EITHER_WAY, 5: "bottom bottom left top right", 6: "bottom bottom left top top right" };

/** @param {HTMLElement} table with a part for each edge @param {HTMLElement[]} seats */
export function seatRound(table, seats) {
  const upright = matchMedia("(orientation: portrait)");
  const first = seats.findIndex((seat) => !seat.matches(".computer"));
  function arrange() {
    (upright.matches ? UPRIGHT : SIDEWAYS)[seats.length].split(" ").forEach((edge, index) => {
      const seat = seats[(first + index) % seats.length];
      // Nobody sits at the computer's edge, so there it faces the others.
      seat.dataset.angle = edge === "top" && seat.matches(".computer") ? 0 : ANGLES[edge];
      seat.style.setProperty("--angle", `${seat.dataset.angle}deg`);
      part(table, edge).append(seat);
    });
  }
  table.dataset.seats = seats.length;
  upright.addEventListener("change", arrange);
  arrange();
}
