/** Marks a planned child as missed through the outbox. */
import { word } from "../site/dom.js";
import { newId } from "../site/network.js";
import { outbox } from "../sync/outbox.js";

/** @param {{slot: string, planned_on: string, client: string, attendance: string}} absence */
export function markMissed(absence, name) {
  outbox.add({ type: "missed", participant: newId(), ...absence }, word("about-missed", { name }));
}
